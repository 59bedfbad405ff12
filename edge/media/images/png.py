"""A PNG file's chunks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from edge.errors import PictureError
from edge.media.images.orientation import orientations
from edge.media.images.picture import Looks
from edge.media.limits import ENDS_EARLY, TimeBudget

_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND")
_METADATA = (b"iCCP", b"gAMA", b"sRGB", b"cICP", b"eXIf", b"iTXt", b"zTXt", b"tEXt")
_LONGEST_METADATA = 1 << 22
_MOST_METADATA, _MOST_CHUNKS = 64, 500_000
_BLOCK = 1 << 16


class _Chunk(NamedTuple):
    kind: bytes
    start: int
    end: int


def is_animated(content: bytes) -> bool:
    return (
        next((one.kind for one in _chunks(content) if one.kind in (b"acTL", b"IDAT")), b"")
        == b"acTL"
    )


def end_of(content: bytes, start: int) -> int:
    """Where the picture that begins at `start` ends."""
    return max((chunk.end for chunk in _chunks(content, start)), default=len(content))


def looks_of(content: bytes) -> Looks:
    """As in a browser, a chunk counts only if it is whole and comes before the pixels."""
    early: dict[bytes, bytes] = {}
    ignored_exif, xmp, count, is_early = b"", b"", 0, True
    for kind, start, end in _chunks(content):
        is_early &= kind != b"IDAT"
        if kind not in _METADATA or (count := count + 1) > _MOST_METADATA:
            continue
        body = content[start + 8 : end - 4]
        if zlib.crc32(kind + body) != int.from_bytes(content[end - 4 : end], "big"):
            continue
        if is_early:
            early.setdefault(kind, body)
        key, _, text = body.partition(b"\0")
        if kind == b"eXIf":
            ignored_exif = body
        elif key == b"XML:com.adobe.xmp":
            xmp = _text(kind, text)
        elif key in (b"Raw profile type exif", b"Raw profile type APP1"):  # ImageMagick's
            with suppress(ValueError):
                ignored_exif = bytes.fromhex(b"".join(_text(kind, text).split()[2:]).decode())
    gamma = int.from_bytes(early.get(b"gAMA", b"")[:4], "big") / 100_000
    code_points = early.get(b"cICP", b"")
    return Looks(
        orientations(early.get(b"eXIf", b""), ignored_exif, xmp),
        _inflated(early.get(b"iCCP", b"").partition(b"\0")[2][1:]) or None,
        None if b"sRGB" in early else gamma or None,
        (code_points[0], code_points[1]) if len(code_points) == 4 else None,
    )


def pixels_only(content: bytes) -> bytes:
    return content[:8] + b"".join(
        content[a:b] for kind, a, b in _chunks(content) if kind in _PIXELS
    )


def with_right_checksum(content: bytes, budget: TimeBudget) -> bytes:
    """A still picture whose pixels have the zlib checksum that they should, and no metadata."""
    chunks = [one for one in _chunks(content) if one.kind in _PIXELS[:4]]
    data = [content[start:end] for kind, start, end in chunks if kind == b"IDAT"]
    stream = b"".join(chunk[8:-4] for chunk in data)
    inflater, checksum, at = zlib.decompressobj(-zlib.MAX_WBITS), 1, 2
    is_whole = bool(chunks) and chunks[-1].end <= len(content.rstrip(b"\0")) + 4
    while is_whole and not inflater.eof and at < len(stream):
        budget.check()
        checksum = zlib.adler32(inflater.decompress(stream[at : at + _BLOCK]), checksum)
        at = min(at + _BLOCK, len(stream))
    if not inflater.eof:
        raise PictureError(ENDS_EARLY)
    if any(zlib.crc32(one[4:-4]) != int.from_bytes(one[-4:], "big") for one in data):
        raise PictureError("the picture is damaged (its pixels have a wrong checksum)")
    stream = stream[: at - len(inflater.unused_data)] + struct.pack(">I", checksum)
    head = b"".join(content[start:end] for kind, start, end in chunks if kind != b"IDAT")
    return content[:8] + head + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _chunks(content: bytes, start: int = 0) -> Iterator[_Chunk]:
    at = start + 8
    for _ in range(_MOST_CHUNKS):
        if not (kind := content[at + 4 : at + 8]).isalpha():
            return
        yield _Chunk(kind, at, at := at + 12 + int.from_bytes(content[at : at + 4], "big"))
        if kind == b"IEND":
            return


def _text(kind: bytes, rest: bytes) -> bytes:
    if kind == b"iTXt":
        text = rest[2:].split(b"\0", 2)[-1]
        return _inflated(text) if rest[:1] == b"\1" else text
    return _inflated(rest[1:]) if kind == b"zTXt" else rest


def _inflated(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, _LONGEST_METADATA)
    except zlib.error:
        return b""
