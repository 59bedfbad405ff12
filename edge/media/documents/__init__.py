"""Files that hold other files: zip, PDF, and pictures that follow one another."""

from collections.abc import Callable
from typing import NamedTuple

from edge.media.files import WatchedFile

_LONGEST_NAME = 300


class Member(NamedTuple):
    name: str
    open: Callable[[], WatchedFile]
    progress: float
    share: float
    """The shares of the outer file that come before it, and that it is."""


def shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"
