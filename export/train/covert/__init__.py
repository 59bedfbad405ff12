"""Training a covert model. See docs/training.md."""
