"""A video file's moments: about ten frames a second, with pixels only where they have changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import av
from av.container import InputContainer

from . import Refusal
from .channel import Message
from .containers import (
    ENDS_EARLY,
    is_cover,
    is_cut,
    is_joined,
    open_video,
    prepare,
    tracks_of,
)
from .pixels import Converter
from .timing import SCENE_SECONDS
from .tracks import UNDELIMITED, Shown, TrackReader

_STEP_SECONDS = 0.1
_SLACK_SECONDS = 1
_CAN_SEEK = ("mov", "matroska", "avi", "flv")
_DECLARE_LENGTH = ("mov", "matroska", "avi", "flv", "asf")


def decode(
    file: IO[bytes],
    format: str,
    index: int,
    side: int,
    threads: int,
    most_pixels: int,
    start: float = 0,
) -> Iterator[Message]:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    with open_video(file, format) as container:
        yield Message({"tracks": len(container.streams.video)})
        for attached in () if index else container.streams.attachments:
            yield Message({"attachment": attached.name or "attachment"}, attached.data)
        if not container.streams.video:
            return
        prepare(track := tracks_of(container)[index], threads, most_pixels)
        codec = track.codec_context
        if codec.name == "h264" and min(codec.width, codec.height) >= 2 * side:
            # Shrinking hides the blocks of B-frames, from which little else is predicted.
            codec.options |= {"skip_loop_filter": "bidir"}
        reader, converter = TrackReader(container, track), Converter(track, side)
        if start and format in _CAN_SEEK and track.time_base:
            with suppress(av.FFmpegError):
                container.seek(int((reader.origin + start) / track.time_base), stream=track)
        seconds = (container.duration or 0) / av.time_base
        try:
            for frame, time, until in _one_in_each_step(reader.shown(_STEP_SECONDS)):
                progress = min(time / seconds if seconds else file.tell() / size, 1)
                facts = {"time": max(time, 0), "until": max(until, 0), "progress": progress}
                yield converter.message(frame, facts)
        except Refusal:
            if not is_cut(file, format):
                raise
        is_short = not is_cover(track) and _is_short(container, format, reader, file)
        if is_short or is_cut(file, format):
            raise Refusal(ENDS_EARLY)
        # MP4 has an index, by which such zeros go to the decoder.
        if format != "mov" and reader.holes.are_in(file):
            raise Refusal("a part of the file is missing: it is an unfinished download")
        if is_joined(container, file, format):
            raise Refusal("it is several recordings joined, of which only the first can be read")
    if reader.damaged_at is not None:
        raise Refusal(
            f"the video is damaged: its frames at {reader.damaged_at:.1f} s cannot be read"
        )


def _one_in_each_step(frames: Iterator[Shown]) -> Iterator[Shown]:
    """And any that stays for a step, and the very last."""
    last_cell, passed = None, None
    for shown in frames:
        cell, passed = int(shown.time / _STEP_SECONDS + 1e-6), None
        if cell != last_cell or shown.until - shown.time >= _STEP_SECONDS:
            yield shown
        else:
            passed = shown
        last_cell = cell
    if passed:
        yield passed


def _is_short(container: InputContainer, format: str, reader: TrackReader, file: IO[bytes]) -> bool:
    """As an unfinished download is, which has its full size and ends in zeros."""
    if format in ("avi", "flv") and reader.ends_in_a_packet:
        return True
    if format in _DECLARE_LENGTH and container.duration:
        missing = container.duration / av.time_base - reader.reached
        if missing > _SLACK_SECONDS and format in ("flv", "asf"):  # These declare no size.
            return True
        # FLV's length may count from its first stamp, and it never ends in zeros.
        if missing < SCENE_SECONDS and reader.damaged_at is None and format != "flv":
            return False
    return reader.holes.is_at_end(file) or (format in UNDELIMITED and reader.ends_in_damage)
