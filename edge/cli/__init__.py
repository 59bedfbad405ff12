"""`edge-infer`."""
