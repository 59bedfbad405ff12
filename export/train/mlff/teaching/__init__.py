"""Teaching the default model: its scores are kept, and a local correction is added."""
