"""Training a covert model. See docs/covert.md."""
