"""What every kind of file gives: frames, which know where in the file they are."""

from collections.abc import Callable, Generator
from typing import NamedTuple

from PIL import Image

from edge.media.memory import Reservation

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Position(NamedTuple):
    number: int = 0
    """From 0, among the frames of one picture file. A transparent one counts twice."""
    part: str | None = None
    """Its page or member, as in `scans.zip/report.pdf/page 3`."""
    span: tuple[float, float] | None = None
    """From when to when an animation shows it, in seconds."""
    progress: float | None = None
    """The share of the file that comes before it, if there are several frames."""

    def inside(self, outer: "Position", share: float = 0) -> "Position":
        """In the file that holds this one at `outer`, and of which this one is that `share`."""
        part = "/".join(filter(None, (outer.part, self.part))) or None
        if outer.progress is None:
            return self._replace(part=part)
        return self._replace(part=part, progress=outer.progress + share * (self.progress or 0))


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
    panels: tuple[Box, ...] = ()
    """Where in `image` the file itself says that there are pictures."""
    is_moving: bool = False
    """Whether it is one of many in a second, so that only large panels are worth their time."""

    @property
    def whole(self) -> Box:
        return self.reduced_box or (0, 0, *self.image.size)


class Moment(NamedTuple):
    """A video's frame that may be judged. The frames between two moments were not kept."""

    time: float
    until: float
    """When the video's very next frame takes its place."""
    frame: Callable[[], Frame] | None
    """None if it looks like the last moment that had one."""
    progress: float = 0
    thumbnail: bytes = b""
    """32 x 32 pixels of RGBX, if it has a frame."""
    is_decoder_idle: bool = False
    """Whether it is so far ahead that the network may have its cores."""


class Video(NamedTuple):
    moments: Generator[Moment, None, None]
    position: Position = Position()
    share: float = 1
    """Of the whole source, for its progress."""


class Unread(NamedTuple):
    """A part that cannot be judged. Those after it still are."""

    cause: str
    position: Position = Position()


Content = Frame | Video | Unread


class Reading(NamedTuple):
    """What a reader may use."""

    memory: Reservation
    side: int | None = None
    """A frame may be made smaller on the way, while both its sides stay this long."""
    threads: int = 1
    pause: Callable[[], None] = lambda: None
    """Lets other work have the core, and raises `AbandonedError` if this is no longer wanted."""
    full_size: bool = False
    """Whether even a huge picture keeps its size."""
    part: str | None = None
    time: float = 0
    """Where only one place is wanted. A reader may pass over what does not lead to it."""
