"""From views to a result."""
