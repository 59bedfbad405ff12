"""Telling a file's format by its content. No other format is given to any decoder."""

import re
import zlib
from importlib.util import find_spec

from edge.errors import PictureError
from edge.media.files import WatchedFile
from edge.media.limits import MAX_BYTES, TOO_MANY_BYTES

PICTURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}avi[fs])",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "ICO": rb"\0\0\x01\0(?!ftyp)",
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
}
# By the names of FFmpeg's demuxers. None of these refers to other files.
VIDEOS = {
    "mov": rb"....(?:ftyp(?!crx )|styp)|[\0-\x08]...(?:moov|mdat|wide|free|skip|pnot)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "flv": rb"FLV\x01",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "mpeg": rb"\0\0\x01\xba",
    "ogg": rb"OggS\0",
}
_DOCUMENTS = {
    "zip": rb"PK\x03\x04|PK\x05\x06|PK\x07\x08PK",
    "PDF": rb"%PDF-\d",
    "multipart JPEG": rb"\s*--[!-~]+\r\n(?i:Content-type: image/jpeg)",
}
_SIGNATURES = PICTURES | VIDEOS | _DOCUMENTS
_FORMAT = re.compile(b"|".join(b"(%s)" % one for one in _SIGNATURES.values()), re.DOTALL)
# A recording may begin inside a packet. Camcorders put four more bytes before each.
_TRANSPORT_STREAM = re.compile(
    rb".{0,191}?(?:(?:G[\0-\x7f].[\x10-\x3f].{184}){3}|(?:G[\0-\x7f].[\x10-\x3f].{188}){3})G", re.S
)
_SVG = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<[?!].*?)?<(?:\w+:)?svg\b", re.DOTALL)
_HEAD_BYTES = 1 << 16
_PDF_MAY_START_WITHIN = 1024
_EXTRAS = {"HEIC": "pillow_heif", "JPEG XL": "pillow_jxl", "SVG": "resvg_py", "PDF": "pypdfium2"}


def is_picture(format: str) -> bool:
    return format in PICTURES or format == "SVG"


def is_video(format: str) -> bool:
    return format in VIDEOS or format == "mpegts"


def format_of(file: WatchedFile) -> str | None:
    if (match := _FORMAT.match(file.read_at(0, 128))) and match.lastindex:
        return list(_SIGNATURES)[match.lastindex - 1]
    head = file.read_at(0, _HEAD_BYTES)
    if _TRANSPORT_STREAM.match(head) and b"\0" in head:
        return "mpegts"
    text = _without_gzip(head).replace(b"\0", b"")  # It may be UTF-16.
    if _SVG.match(text) and b"<!doctype html" not in text[:256].lower():
        return "SVG"
    return "PDF" if re.search(rb"%PDF-\d\.\d[\r\n]", head[:_PDF_MAY_START_WITHIN]) else None


def known_format(file: WatchedFile) -> str:
    """Raises `PictureError` for a file that need not be read any further."""
    if (format := format_of(file)) is None:
        unknown = "it is not a picture, video, PDF or zip file of a kind that EdgeVeil reads"
        raise PictureError(unknown if file.size else "the file is empty")
    if (is_picture(format) or format == "multipart JPEG") and file.size > MAX_BYTES:
        raise PictureError(TOO_MANY_BYTES)
    if is_video(format):
        require_extra("video", "av")
    elif format in _EXTRAS:
        require_extra(format, _EXTRAS[format])
    return format


def require_extra(kind: str, module: str) -> None:
    if not find_spec(module):
        raise PictureError(f'reading {kind} needs the extra "formats"')


def _without_gzip(head: bytes) -> bytes:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(head, _HEAD_BYTES)
    except zlib.error:
        return head
