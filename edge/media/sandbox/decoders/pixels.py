"""From a decoded video frame to small RGB pixels, and what a player would still do to them."""

import struct

from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from . import changes
from .channel import Facts, Message

_UNSPECIFIED, _BT709 = 2, 1
_TALLEST_SD = 576
_MOST_STRETCH = 4


class Converter:
    def __init__(self, track: VideoStream, side: int) -> None:
        self._track, self._side = track, side
        self._to_thumbnail, self._to_pixels = VideoReformatter(), VideoReformatter()
        self._changes = changes.Changes()
        self._orientation: int | None = None

    def message(self, frame: VideoFrame, facts: Facts) -> Message:
        """It has no pixels if the frame looks like the last that had."""
        thumbnail = bytes(_scaled(self._to_thumbnail, frame, changes.SIDE, changes.SIDE).planes[0])
        if not self._changes.is_new(thumbnail):
            return Message(facts)
        stretch = float(self._track.sample_aspect_ratio or 1)
        width = max(round(frame.width * min(max(stretch, 1 / _MOST_STRETCH), _MOST_STRETCH)), 1)
        factor = max(min(width, frame.height) // self._side, 1)
        size = (width // factor, frame.height // factor)
        plane = _scaled(self._to_pixels, frame, *size).planes[0]
        self._orientation = self._orientation or orientation_of(frame)
        facts = facts | {"layout": "RGBX", "size": size, "stride": plane.line_size}
        facts |= {"full_size": (width, frame.height), "orientation": self._orientation}
        facts |= {
            "code_points": (frame.color_primaries, frame.color_trc),
            "thumbnail": thumbnail.hex(),
        }
        return Message(facts, bytes(plane))


def display_matrix(frame: VideoFrame) -> tuple[int, ...] | None:
    found = frame.side_data.get("DISPLAYMATRIX")
    return struct.unpack("9i", bytes(found)) if found else None


def orientation_of(frame: VideoFrame) -> int:
    """As EXIF numbers it."""
    a, b, _, c, d, *_ = display_matrix(frame) or (1, 0, 0, 0, 1)
    if abs(b) > abs(a):
        return (5 if c > 0 else 6) if b > 0 else (8 if c > 0 else 7)
    return (1 if d >= 0 else 4) if a >= 0 else (2 if d >= 0 else 3)


def _scaled(
    reformatter: VideoReformatter, frame: VideoFrame, width: int, height: int
) -> VideoFrame:
    if frame.colorspace == _UNSPECIFIED and frame.height > _TALLEST_SD:  # As players guess.
        frame.colorspace = _BT709
    return reformatter.reformat(frame, width, height, "rgb0", interpolation="AREA", threads=1)
