"""The covert model's figures, on fixed cameras as a stand-in."""
