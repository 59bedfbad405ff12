"""What the copies of pictures and of videos share."""

from typing import NamedTuple

CELLS = 4
"""A blurred part is averaged down to this many colours across and down, so it cannot be undone."""


class Kind(NamedTuple):
    name: str
    """The encoder's name for the copy's format."""
    suffixes: tuple[str, ...]
