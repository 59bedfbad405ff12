"""INT8 for the CPU. It is here, not in export/, because the first run builds with it."""
