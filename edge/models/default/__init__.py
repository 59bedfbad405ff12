"""The default model, made on the user's machine from a shipped graph and fetched weights."""
