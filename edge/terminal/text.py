"""Showing text that came from a user's files."""


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file name cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
