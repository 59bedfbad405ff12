"""Training MLFF-CNN on harmless stand-in tasks. See docs/training-experiments.md."""
