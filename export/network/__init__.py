"""MLFF-CNN (Li, Xing, Li and Hu) in PyTorch."""
