"""Training MLFF-CNN: section 2.2 of the paper. See docs/training.md."""
