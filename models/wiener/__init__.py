"""The Wiener index of graphs, and the features of a text that are built on it."""
