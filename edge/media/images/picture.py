"""What a reader gives: pixels as the file stores them, and what it says of how to show them."""

from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from edge.media.frame import Box, Position


class Looks(NamedTuple):
    orientations: tuple[int, ...] = (1,)
    """As EXIF numbers them: a browser's, and then that of other viewers if it differs."""
    profile: bytes | None = None
    gamma: float | None = None
    code_points: tuple[int, int] | None = None
    """The primaries and the transfer function, as H.273 numbers them."""


class Picture(NamedTuple):
    pixels: Image.Image
    """In one of the modes L, RGB, RGBA and CMYK. It may have been reduced."""
    size: tuple[int, int]
    looks: Looks = Looks()
    position: Position = Position()
    reduced_box: Box | None = None
    finer: Callable[[int], "Picture"] | None = None


def page_position(index: int, count: int, word: str = "page") -> Position:
    return Position(part=f"{word} {index + 1}", progress=index / count) if count > 1 else Position()


def shown_seconds(milliseconds: float) -> float:
    """Browsers show a frame that asks for 10 ms or less for 100."""
    return milliseconds / 1000 if milliseconds > 10 else 0.1
