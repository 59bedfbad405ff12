"""`edge-export` and `edge-train`."""
