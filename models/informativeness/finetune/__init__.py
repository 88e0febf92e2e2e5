"""A fine-tuned transformer encoder, ensembled with a fused model."""
