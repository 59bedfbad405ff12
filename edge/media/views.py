"""From frames to views, which are the network's input: each frame whole, and its panels."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.errors import PictureError
from edge.media.frame import Box, Frame, Position
from edge.media.frames import read_frames
from edge.media.limits import MAX_FRAME_VIEWS, MAX_VIEWS
from edge.media.panels import find_panels
from edge.media.resizing import least_side, resize
from edge.media.sources import Source
from edge.models.description import Description, Size

# Past this, resizing for a second model that is seldom asked costs less than keeping a copy.
_MOST_PIXELS_KEPT = 700_000
# A second model may get a reduced JPEG that is this share of its size, within the fidelity gate.
_SECOND_SHARE = 3 / 4

LazyPixels = Callable[[], NDArray[np.uint8]]


class Place(NamedTuple):
    """Where in its source a view is."""

    position: Position = Position()
    box: Box | None = None
    """In the pixels of the upright frame at its full size. None is the whole frame."""


class View(NamedTuple):
    pixels: NDArray[np.uint8]
    """(H, W, 3), at one of the model's sizes."""
    place: Place
    for_second: LazyPixels | None = None
    """The same part of the frame for a second model. It stays valid once the source has gone."""


class ViewMaker:
    """For one source. The first frame of each picture in it chooses the size for the others."""

    def __init__(self, description: Description, second: Description | None = None) -> None:
        self._description, self._second = description, second
        self.side = least_side(description)
        """How far decoding may reduce a frame."""
        if self.side and second:
            self.side = max(self.side, math.floor(_SECOND_SHARE * max(map(max, second.sizes))))
        self._size: Size | None = None
        self._count = 0

    def views(self, frame: Frame) -> Iterator[View]:
        """The frame whole, and then its panels, lazily."""
        description, second = self._description, self._second
        if not (self._size and frame.position.number):
            self._size, self._count = _size_for(frame.whole, description), 0
        whole = resize(frame, self._size, description, frame.reduced_box)
        yield View(whole, Place(frame.position), _kept(frame, frame.whole, second))
        boxes = find_panels(frame, whole)
        if (finer := _fine_enough(frame, boxes, self.side)) is not frame:
            finer_boxes = [_mapped(box, frame.whole, finer.whole) for box in boxes]
            boxes = find_panels(finer, whole) or finer_boxes
        self._count += 1 + len(boxes)
        if 1 + len(boxes) > MAX_FRAME_VIEWS or self._count > MAX_VIEWS:
            limits = f"{MAX_FRAME_VIEWS:,} views in a frame, and {MAX_VIEWS:,} in all"
            raise PictureError(f"the picture is too long to judge: the limits are {limits}")
        for box in boxes:
            place = Place(frame.position, _mapped(box, finer.whole, (0, 0, *frame.size)))
            yield View(
                resize(finer, self._size, description, box), place, _kept(finer, box, second)
            )


def read_views(
    source: Source, description: Description, second: Description | None = None
) -> Generator[View, None, None]:
    """All those of a picture file, lazily."""
    maker = ViewMaker(description, second)
    with closing(read_frames(source, maker.side)) as found:
        for frame in found:
            yield from maker.views(frame)


def read_view(source: Source, description: Description) -> NDArray[np.uint8]:
    """The whole first frame's pixels."""
    with closing(read_frames(source, least_side(description))) as found:
        frame = next(found)
        return resize(frame, _size_for(frame.whole, description), description, frame.reduced_box)


def _fine_enough(frame: Frame, boxes: list[Box], side: int | None) -> Frame:
    """Reduced decoding leaves enough pixels for the whole frame, but not for a panel of it."""
    if not (frame.finer and boxes and side):
        return frame
    shortest = min(min(right - left, bottom - top) for left, top, right, bottom in boxes)
    if shortest >= side:
        return frame
    return frame.finer(math.ceil(min(frame.image.size) * side / shortest))


def _kept(frame: Frame, box: Box, second: Description | None) -> LazyPixels | None:
    if second is None:
        return None
    size = _size_for(box, second)
    if (box[2] - box[0]) * (box[3] - box[1]) > _MOST_PIXELS_KEPT:
        pixels = resize(frame, size, second, box)
        return lambda: pixels
    left, top = math.floor(box[0]), math.floor(box[1])
    image = frame.image.crop((left, top, math.ceil(box[2]), math.ceil(box[3])))
    copy = frame._replace(image=image, finer=None)
    inner = (box[0] - left, box[1] - top, box[2] - left, box[3] - top)
    return lambda: resize(copy, size, second, inner)


def _size_for(box: Box, description: Description) -> Size:
    left, top, right, bottom = box
    return description.size_for(bottom - top, right - left)


def _mapped(box: Box, old: Box, new: Box) -> Box:
    """The part of `new` that `box` is of `old`."""
    left, right = np.interp(box[::2], old[::2], new[::2]).tolist()
    top, bottom = np.interp(box[1::2], old[1::2], new[1::2]).tolist()
    return left, top, right, bottom
