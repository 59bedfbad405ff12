"""Training the default model's fusion head to give a spoilt copy its original's score."""
