"""The paper's five autoencoders."""
