"""What counts as a word."""

# Longer words are left out of training sets and vocabularies.
LONGEST_WORD = 256
