"""Letter patterns and morphemes, learned from raw text."""
