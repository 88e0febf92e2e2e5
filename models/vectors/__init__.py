"""Word vectors: a static table, or a whole sentence encoder."""
