"""Small files that ask for far too much, and the words that the refusal of each must have."""

import base64
import gzip
import io
import struct
import zipfile
import zlib
from pathlib import Path

from PIL import Image

from edge.media.limits import MAX_BYTES, MAX_DEPTH, MAX_FRAMES, MAX_PARTS, MAX_SVG_BYTES
from harness.encoding import encoded
from harness.videos import scenes, video

_SIDE = 30_000


def _saved(format: str) -> bytes:
    return encoded(Image.new("RGB", (16, 16), "teal"), format)


def _png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(width: int, height: int) -> bytes:
    """A whole, black picture of one bit a pixel."""
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes((1 + (width + 7) // 8) * height), 1)
    chunks = [(b"IHDR", header), (b"IDAT", rows), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(_png_chunk(*chunk) for chunk in chunks)


def _gif(side: int, frames: int) -> bytes:
    screen = b"GIF89a" + struct.pack("<HHBBB", side, side, 0x80, 0, 0) + bytes(6)
    frame = b"," + struct.pack("<HHHHB", 0, 0, 1, 1, 0) + b"\2\2\x44\1\0"
    return screen + frame * frames + b";"


def _zip(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def _documents_and_videos() -> dict[str, tuple[bytes, str]]:
    nested, one = _saved("PNG"), _zip({"a": b"a"})
    for _ in range(MAX_DEPTH + 1):
        nested = _zip({"inner.zip": nested})
    directory, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")

    def repeated(entry: bytes, count: int) -> bytes:
        """Every entry leads to the same bytes."""
        counts = struct.pack("<HHI", count & 0xFFFF, count & 0xFFFF, count * len(entry))
        return one[:directory] + entry * count + one[end : end + 8] + counts + one[end + 16 :]

    entry = one[directory:end]
    clip = video(scenes([(Image.new("RGB", (16, 16)), 0.1)]), "avi", "mpeg4")
    wide = _with_size(clip, b"strf", 12, struct.pack("<ii", 16_000, 16_000))
    return {
        "Zip in zips": (nested, "nested too deeply"),
        "Zip of 40 GB": (repeated(_with_size(entry, b"PK", 24, b"\0\0\0\xf0"), 10), "unpacks to"),
        "Zip of many members": (repeated(entry, MAX_PARTS + 1), "too many pages and members"),
        "Zip with a large PNG": (_zip({"a.png": png(_SIDE, _SIDE)}), "too many pixels"),
        "Gzipped SVG": (gzip.compress(b"<svg>" + b" " * (MAX_SVG_BYTES + 1), 1), "limit of 50 MiB"),
        "Video": (wide.replace(b"FMP4", b"MJPG"), "too many pixels"),
    }


def _with_size(content: bytes, marker: bytes, offset: int, size: bytes) -> bytes:
    at = content.index(marker) + offset
    return content[:at] + size + content[at + len(size) :]


def oversized() -> dict[str, tuple[bytes, str]]:
    pixels, huge_png = "too many pixels", png(_SIDE, _SIDE)
    tiff_side = struct.pack("<I", _SIDE)
    tiff = _with_size(_saved("TIFF"), b"\0\1\4\0\1\0\0\0", 8, tiff_side)
    icon = struct.pack("<HHH4BHHII", 0, 1, 1, 0, 0, 0, 0, 1, 32, len(huge_png), 22)
    # Not small; the third way of giving a height; square; all else as by default.
    jpeg_xl = 0b100 | (_SIDE - 1) << 3 | 1 << 21 | 1 << 24
    address = b"data:image/png;base64," + base64.b64encode(huge_png)
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><image href="%s"/></svg>'
    big_side = struct.pack(">HH", _SIDE, _SIDE)
    return {
        "PNG": (huge_png, pixels),
        "JPEG": (_with_size(_saved("JPEG"), b"\xff\xc0", 5, big_side), pixels),
        "BMP": (_with_size(_saved("BMP"), b"BM", 18, struct.pack("<ii", _SIDE, _SIDE)), pixels),
        "TIFF": (_with_size(tiff, b"\1\1\4\0\1\0\0\0", 8, tiff_side), pixels),
        "ICO": (icon + huge_png, pixels),
        "WebP": (_with_size(_saved("WEBP"), b"\x9d\1\x2a", 3, b"\xff\x3f" * 2), pixels),
        "AVIF": (_with_size(_saved("AVIF"), b"ispe", 8, struct.pack(">II", _SIDE, _SIDE)), pixels),
        "JPEG XL": (b"\xff\x0a" + jpeg_xl.to_bytes(16, "little"), pixels),
        "SVG with a PNG": (svg % address, pixels),
        "GIF": (_gif(_SIDE, 1), pixels),
        "GIF of a million frames": (_gif(1, 100 * MAX_FRAMES), "too many frames"),
        "GIF of large frames": (_gif(4000, 1000), "together have too many pixels"),
        "Strip": (png(112, 1_000_000), "too long"),
    } | _documents_and_videos()


def write_too_long(path: Path) -> None:
    """A picture followed by a hole, which takes no room on the disk."""
    with open(path, "wb") as file:
        file.write(_saved("WEBP"))
        file.truncate(8 * MAX_BYTES)
