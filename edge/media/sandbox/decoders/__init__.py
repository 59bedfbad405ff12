"""What runs in a decoding process, which imports nothing else of `edge`, so that it starts quickly.

A decoder is a module whose `decode(file, **arguments)` yields messages.
"""

NO_VIDEO = "it holds no video"


class Refusal(Exception):
    """Its message is the whole cause, written for the user."""
