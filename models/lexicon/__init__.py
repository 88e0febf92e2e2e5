"""Named states, learned from example words."""
