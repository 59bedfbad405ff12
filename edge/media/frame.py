"""What every kind of file gives: frames, which know where in the file they are."""

from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Position(NamedTuple):
    number: int = 0
    """From 0, among the frames that the source gives. A transparent one counts twice."""
    page: int | None = None
    """From 1, in a file of several pages."""
    time: float | None = None
    """When an animation shows it, in seconds."""


class Frame(NamedTuple):
    """An upright sRGB picture. Its image is valid only until the next frame is asked for."""

    image: Image.Image
    size: tuple[int, int]
    """Its width and height in the file, since `image` may have been reduced."""
    position: Position
    reduced_box: Box | None = None
    """After reduced decoding, where the picture lies: it may end part of the way into a pixel."""
    finer: Callable[[int], "Frame"] | None = None
    """After reduced decoding, decodes it again with both sides at least that long, if it can."""

    @property
    def whole(self) -> Box:
        return self.reduced_box or (0, 0, *self.image.size)
