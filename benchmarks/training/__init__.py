"""Training MLFF-CNN on harmless stand-in tasks. See README.md."""
