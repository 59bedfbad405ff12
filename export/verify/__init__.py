"""Whether a faster form of a model still gives the float model's outputs."""
