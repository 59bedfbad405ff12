"""`edge-infer`, and the options that it shares with the other commands."""
