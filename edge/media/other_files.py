"""Files that plainly hold no picture. Any other file that cannot be read is an error."""

import re

from edge.media.files import WatchedFile
from edge.media.formats import format_of

_HEAD_BYTES = 1 << 12
_NO_MEDIA = re.compile(
    rb"""
    \0\x01\0\0\0 | OTTO | true | ttcf | wOF[F2]                          # Fonts
    | ID3 | \xff[\xe2\xe3\xf1-\xf3\xf9-\xfb] | fLaC | MThd | RIFF....WAVE  # Sound
    | FORM....AIF
    | \0\x05\x16\x07 | \0\0\0\x01Bud1                                  # ._ files and .DS_Store
    """,
    re.DOTALL | re.VERBOSE,
)
_NOT_TEXT = re.compile(rb"[\0-\x08\x0e-\x1a]")
_PICTURES_IN_TEXT = re.compile(rb"P[1-7]\s|%!PS|/\* XPM|\{\\rtf|#\?RADIANCE|YUV4MPEG")
# Office files and EPUB scramble their fonts, and keep some settings in forms of their own.
_KNOWN_BY_NAME = re.compile(
    r"(\.(odttf|fntdata|otf|ttf|woff2?)|printerSettings\d*\.bin|vbaProject\.bin"
    r"|layout-cache|attachedToolbars\.bin)$",
    re.IGNORECASE,
)


def is_plainly_no_media(name: str, file: WatchedFile) -> bool:
    """Content decides first, so a picture is never passed over for its name."""
    head = file.read_at(0, _HEAD_BYTES)
    if format_of(file) is not None:
        return False
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "replace").encode()
    is_text = not _NOT_TEXT.search(head) and not _PICTURES_IN_TEXT.match(head)
    return is_text or bool(_NO_MEDIA.match(head) or _KNOWN_BY_NAME.search(name))
