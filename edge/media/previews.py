"""The frame at one place in a file, for a person to look at."""

from collections.abc import Callable
from contextlib import closing

from PIL import Image

from edge.errors import PictureError
from edge.media.frame import Frame, Reading, Video
from edge.media.frames import read_contents
from edge.media.memory import Reservation
from edge.media.sources import Source

# A result's times are rounded.
_SLACK_SECONDS = 0.001


def preview(source: Source, side: int, part: str | None = None, time: float = 0) -> Frame:
    """With no side longer than `side`. Its image stays valid. Raises `PictureError`."""
    with closing(Reservation()) as memory:
        reading = Reading(memory, side // 2, threads=2, part=part, time=time)
        with closing(read_contents(source, reading)) as contents:
            for content in contents:
                if content.position.part != part:
                    continue
                if isinstance(content, Video):
                    return _fitted(_frame_of(content, time + _SLACK_SECONDS), side)
                span = content.position.span
                if isinstance(content, Frame) and (not span or span[1] > time + _SLACK_SECONDS):
                    return _fitted(content, side)
    raise PictureError("it has no picture to show there")


def _frame_of(video: Video, time: float) -> Frame:
    last: Callable[[], Frame] | None = None
    with closing(video.moments):
        for moment in video.moments:
            if last and moment.time > time:
                break
            last = moment.frame or last
            if last and moment.until > time:
                break
    if last is None:
        raise PictureError("it has no frame to show there")
    return last()


def _fitted(frame: Frame, side: int) -> Frame:
    image = frame.image.convert("RGB")
    image.thumbnail((side, side), Image.Resampling.BICUBIC)
    image.info.clear()
    return Frame(image, frame.size, frame.position)
