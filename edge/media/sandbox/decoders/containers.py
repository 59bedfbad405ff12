"""Opening a video file, and telling whether all of it is there."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from . import NO_VIDEO, Refusal
from .holes import are_zeros

ENDS_EARLY = "the file ends early: it is truncated"
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MOST_BOXES = 2_000_000
_LISTED_TRACK = re.compile(r"^ +Stream #0:(\d+)\S*: Video:", re.MULTILINE)

# The last PyAV for Python 3.10 refuses a title that is not UTF-8, unless it is told not to.
_LENIENT = {"metadata_errors": "replace"} if "metadata_errors" in str(av.open.__doc__) else {}
open_input: Callable[..., InputContainer] = partial(cast(Any, av.open), **_LENIENT)


def open_video(file: IO[bytes], format: str) -> InputContainer:
    """With the one demuxer, and no protocol by which it could open anything else."""
    try:
        return open_input(file, "r", format, {"protocol_whitelist": "none"})
    except av.FFmpegError as error:
        if is_cut(file, format):
            raise Refusal(ENDS_EARLY) from error
        raise Refusal("the video's header or index is damaged, or is missing") from error


def tracks_of(container: InputContainer) -> list[VideoStream]:
    """The main one first, and cover pictures last."""
    tracks = sorted(container.streams.video, key=is_cover)
    if not tracks:
        raise Refusal(NO_VIDEO)
    return tracks


def is_cover(track: VideoStream) -> bool:
    return bool(track.disposition & Disposition.attached_pic)


def prepare(track: VideoStream, threads: int, most_pixels: int) -> None:
    if not (codec := track.codec_context):
        raise Refusal("the video's codec is not one that EdgeVeil reads")
    if codec.width * codec.height > most_pixels:
        limit = f"{most_pixels / 1e6:.0f} million"
        raise Refusal(f"the video's frames have too many pixels: the limit is {limit}")
    codec.options = {"max_pixels": str(most_pixels)}
    codec.thread_count, codec.thread_type = threads, "AUTO"


def is_cut(file: IO[bytes], format: str) -> bool:
    """By the lengths that it declares. FFmpeg takes the end of the file for the video's."""
    size = file.seek(0, os.SEEK_END)
    if format == "mov":
        ends = dict(_boxes(file, size))
        end = max(ends.values(), default=0)
        return end > size or (b"moof" in ends and are_zeros(file, end))
    if format == "matroska":
        return _end_of_elements(file, size) > size
    if format == "avi":
        declared = int.from_bytes(_read(file, 4, 4), "little")
        return size < 8 + declared < 1 << 32  # One that was piped declares the most there is.
    if format == "asf":
        _, found, properties = _read(file, 0, 1 << 20).partition(_ASF_PROPERTIES)
        return bool(found) and size < int.from_bytes(properties[24:32], "little")
    if format == "ogg":  # Its last page says that it is the last, and how long it is.
        page = _read(file, max(size - (1 << 17), 0), 1 << 17).rpartition(b"OggS\0")[2]
        return (
            len(page) < 22
            or not page[0] & 4
            or len(page) < 22 + page[21] + sum(page[22:][: page[21]])
        )
    if format == "mpegts":
        tail = _read(file, max(size - 1024, 0), 1024)
        return not any(tail[-188::-step][:3] == b"GGG" for step in (188, 192))
    return False


def is_joined(container: InputContainer, file: IO[bytes], format: str) -> bool:
    """Whether more video follows than the start of the file tells of. Ask once all is read."""
    if format == "mov":
        names = [name for name, _ in _boxes(file, file.seek(0, os.SEEK_END))]
        return min(names.count(b"ftyp"), names.count(b"moov")) > 1
    # PyAV drops the packets of a track that begins late, and shows it only in this listing.
    av.logging.set_level(av.logging.INFO)
    try:
        listed = set(_LISTED_TRACK.findall(container.dumps_format()))
    finally:
        av.logging.set_level(None)
    return len(listed) > len(container.streams.video)


def _boxes(file: IO[bytes], size: int) -> Iterator[tuple[bytes, int]]:
    """Each one's name and end. Phones append data of their own, which is no box."""
    at = 0
    for _ in range(_MOST_BOXES):
        head = _read(file, at, 16)
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4], "big")
        if length < 8 or (at + length > size and head[4:8] not in (b"mdat", b"moov", b"moof")):
            return
        yield head[4:8], (at := at + length)


def _end_of_elements(file: IO[bytes], size: int) -> int:
    """A recorder leaves the length of the outer ones open, so those are entered."""
    at = 0
    for _ in range(_MOST_BOXES):
        if at >= size or (head := _read(file, at, 12).ljust(13, b"\1"))[0] < 0x10:
            break
        name_bytes = 9 - head[0].bit_length()
        width = 9 - head[name_bytes].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(head[name_bytes : name_bytes + width], "big") & unknown
        if head.startswith(b"\x18\x53\x80\x67") and length != unknown:  # The whole segment
            return at + name_bytes + width + length
        at += name_bytes + width + (0 if length == unknown else length)
    return at


def _read(file: IO[bytes], start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)
