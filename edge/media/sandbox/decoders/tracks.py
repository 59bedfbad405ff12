"""Decoding one track of a video file, with the time for which each frame is shown."""

from __future__ import annotations  # Older PyAV cannot subscript `Packet`.

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from . import Refusal
from .containers import is_cover
from .holes import Holes
from .timing import SCENE_SECONDS, Clock

_WINDOW = 32  # Packets are never further than this from their place in the order of showing.
_LARGEST_EMPTY = 8  # Such a packet says only that the picture stays.
_LEAST_LAST_SECONDS = 0.04
# Packets in a row that give no frame. A recording may begin long before its first key frame.
_MOST_BARREN, _MOST_BARREN_AT_FIRST = 64, 1_000
_EXACT_STAMPS = ("mov", "matroska", "mpegts", "flv")
UNDELIMITED = ("mpegts", "mpeg")
"""These may begin anywhere, and do not say where they end."""

_OnOther = Callable[["Packet[Any]"], None] | None


class Shown(NamedTuple):
    frame: VideoFrame
    time: float
    until: float


class TrackReader:
    def __init__(self, container: InputContainer, track: VideoStream) -> None:
        self._container, self._track = container, track
        self._format = container.format.name.split(",")[0]
        self._tick = float(track.time_base or 1)
        self.origin = (container.start_time or 0) / av.time_base
        self._lengths: dict[int, float] = {}
        self._first = math.inf
        self._end = -math.inf
        self._time: float | None = None
        self._barren = 0
        self.reached = 0.0
        """The end of the latest packet of any track, as the file stamps it."""
        self.damaged_at: float | None = None
        """Where a scene's worth of frames first could not be decoded."""
        self.ends_in_damage = False
        self.ends_in_a_packet = False
        self.holes = Holes(self._format)

    def shown(self, step: float = 0, on_other: _OnOther = None) -> Iterator[Shown]:
        """With a `step`, frames are left out while each stretch of that length keeps one."""
        clock, last, last_stamp = Clock(self.origin), None, None
        for frame in self._decoded(step, on_other):
            ticks = self._stamp(frame)
            stamp = None if ticks is None else ticks * self._tick
            time = self._time = clock(stamp)
            if last:
                self._note_gap(last.until, time)
                yield last._replace(until=min(last.until, time))
            elif stamp is not None and self._format not in UNDELIMITED:
                self._note_gap(time - (stamp - self._first), time)
            length = math.inf if ticks is None else self._lengths.pop(ticks, math.inf)
            last, last_stamp = Shown(frame, time, time + length), stamp
        if last is None:
            raise Refusal("the video has no frame that can be decoded")
        if not last.time + min(clock.step, _LEAST_LAST_SECONDS) <= last.until < math.inf:
            last = last._replace(until=last.time + clock.step)
        if last_stamp is not None:
            self._note_gap(last.until, last.time + self._end - last_stamp)
        yield last

    def _note_gap(self, start: float, end: float) -> None:
        if self.damaged_at is None and end - start >= SCENE_SECONDS:
            self.damaged_at = max(start, 0)

    def _note_barren(self, packet: Packet[Any], frames: list[VideoFrame]) -> None:
        """Stamps leave no gap where they begin again, as in recordings that were joined."""
        is_due = packet.size > _LARGEST_EMPTY and not packet.is_discard
        self._barren = 0 if frames else self._barren + is_due
        most = _MOST_BARREN_AT_FIRST if self._time is None else _MOST_BARREN
        if self._barren > most and self.damaged_at is None:
            self.damaged_at = max(self._time or 0, 0)

    def _stamp(self, item: Packet[Any] | VideoFrame) -> int | None:
        return item.dts if self._format == "avi" else item.pts

    def _decoded(self, step: float, on_other: _OnOther) -> Iterator[VideoFrame]:
        codec = self._track.codec_context
        skips = step and self._format in _EXACT_STAMPS and _has_spare_frames(self._track)
        cells: deque[int] = deque(maxlen=_WINDOW)
        for packet, length, is_near_the_end in self._with_lengths(self._packets(on_other)):
            if skips and packet.pts is not None:
                cell = int((packet.pts * self._tick - self.origin) / step + 1e-6)
                is_spare = cell in cells and length < step and not is_near_the_end
                codec.skip_frame = "NONREF" if is_spare else "DEFAULT"
                cells.append(cell)
            frames = self._frames_after(packet, is_near_the_end)
            self._note_barren(packet, frames)
            yield from frames
        yield from self._frames_after(None, is_near_the_end=True)

    def _frames_after(self, packet: Packet[Any] | None, is_near_the_end: bool) -> list[VideoFrame]:
        try:
            frames = self._track.codec_context.decode(packet)
        except MemoryError:
            raise
        except av.FFmpegError:
            self.ends_in_damage |= is_near_the_end
            return []
        self.ends_in_damage |= is_near_the_end and any(frame.is_corrupt for frame in frames)
        return frames

    def _packets(self, on_other: _OnOther) -> Iterator[Packet[Any]]:
        # `reached` tells how far it came. PyAV 17 ends with `IndexError` if a track began late.
        with suppress(av.InvalidDataError, av.EOFError, IndexError):
            for packet in self._container.demux():
                if (stamp := self._stamp(packet)) is not None and packet.time_base:
                    end = (stamp + (packet.duration or 0)) * float(packet.time_base)
                    self.reached = max(self.reached, end)
                if not packet.size:
                    continue
                self.holes.add_packet(packet.pos, packet.size)
                self.ends_in_a_packet = packet.is_corrupt
                if packet.stream is self._track:
                    yield packet
                    if is_cover(self._track) and not on_other:
                        return
                elif on_other:
                    on_other(packet)

    def _with_lengths(
        self, packets: Iterator[Packet[Any]]
    ) -> Iterator[tuple[Packet[Any], float, bool]]:
        """A frame lasts until the next to be shown, which may come before it in the file."""
        ahead: deque[Packet[Any]] = deque()
        stamps: deque[int] = deque(maxlen=2 * _WINDOW)
        for packet in chain(packets, [None]):
            if packet is not None:
                ahead.append(packet)
                if packet.size > _LARGEST_EMPTY and (stamp := self._stamp(packet)) is not None:
                    stamps.append(stamp)
            while len(ahead) > (0 if packet is None else _WINDOW):
                yield (oldest := ahead.popleft()), self._note_length(oldest, stamps), len(ahead) < 2

    def _note_length(self, packet: Packet[Any], stamps: deque[int]) -> float:
        if (stamp := self._stamp(packet)) is None or packet.is_discard:
            return math.inf
        following = min(filter(stamp.__lt__, stamps), default=None)
        if following is None:
            length = (packet.duration or 0) * self._tick or math.inf
        elif self._format in (*_EXACT_STAMPS, "avi"):
            length = (following - stamp) * self._tick
        else:  # Only some of its packets have stamps.
            length = math.inf
        self._lengths[stamp] = length
        if len(self._lengths) > 8 * _WINDOW:
            del self._lengths[next(iter(self._lengths))]
        if packet.size > _LARGEST_EMPTY:
            self._first, self._end = min(self._first, stamp * self._tick), stamp * self._tick
        return length


def _has_spare_frames(track: VideoStream) -> bool:
    """In HEVC, a frame that is marked as no reference may be one for a higher temporal layer."""
    codec, header = track.codec_context, track.codec_context.extradata or b""
    is_one_layer = len(header) > 21 and header[0] == 1 and header[21] >> 3 & 7 == 1
    return codec.name == "h264" or (codec.name == "hevc" and is_one_layer)
