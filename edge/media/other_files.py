"""Files that plainly hold no picture. Any other file that cannot be read is an error."""

import mimetypes
import re
from pathlib import PurePath

from edge.errors import PictureError
from edge.media.failures import as_picture_errors
from edge.media.files import WatchedFile, open_file
from edge.media.formats import format_of

_HEAD_BYTES, _SEARCHED_BYTES = 1 << 12, 16 << 20
_APPLE_METADATA = re.compile(rb"\0\x05\x16\x07|\0\0\0\x01Bud1")  # ._ files and .DS_Store
_FONT = re.compile(rb"\0\x01\0\0\0|OTTO|true|ttcf|wOF[F2]")
_SOUND = re.compile(
    rb"ID3|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|fLaC|MThd|RIFF....WAVE|FORM....AIF", re.DOTALL
)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_WINDOWS_CACHES = re.compile(r"(eh)?thumbs(_vista)?\.db", re.IGNORECASE)
# As in saved pages, mail, notebooks and contacts. JSON may put a backslash before a slash.
_ENCODED_PICTURE = re.compile(
    rb"data:(?:image|video)\\?/|(?i:content-transfer-encoding: *base64)"
    rb"|/9j\\?/[42]|iVBORw0KGg|R0lGOD|XRUJQVlA4"  # JPEG, PNG, GIF and WebP in Base64.
    rb"|\xff\xd8\xff|\x89PNG\r\n"
)
# The system's own table differs from one machine to the next.
_TYPES = mimetypes.MimeTypes().types_map[True]
_OTHER_MEDIA = (
    ".3gp .apng .arw .avif .cr2 .cr3 .dng .flv .heic .heif .hif .jfif .jxl .m2ts .m4v "
    ".mkv .mts .nef .ogv .orf .pdf .psd .raf .raw .rw2 .svgz .vob .webp .wmv .zip"
)
_MEDIA_SUFFIXES = {
    *(suffix for suffix, type in _TYPES.items() if type.startswith(("image/", "video/"))),
    *_OTHER_MEDIA.split(),
}
_NOT_TEXT = re.compile(rb"[\0-\x08\x0e-\x1a]")
_PICTURES_IN_TEXT = re.compile(rb"P[1-7]\s|%!PS|/\* XPM|\{\\rtf|#\?RADIANCE|YUV4MPEG")
# Office files and EPUB scramble their fonts, and keep some settings in forms of their own.
_KNOWN_BY_NAME = re.compile(
    r"(\.(odttf|fntdata|otf|ttf|woff2?)|printerSettings\d*\.bin|vbaProject\.bin"
    r"|layout-cache|attachedToolbars\.bin)$",
    re.IGNORECASE,
)


def is_plainly_no_media(name: str, file: WatchedFile) -> bool:
    """Of a document's member. Content decides first: no picture is passed over for its name."""
    if format_of(file) is not None:
        return False
    head = file.read_at(0, _HEAD_BYTES)
    is_known = any(kind.match(head) for kind in (_APPLE_METADATA, _FONT, _SOUND))
    return is_known or _is_text(head) or bool(_KNOWN_BY_NAME.search(name))


def is_skipped(path: str) -> bool:
    """Of a file in a scanned folder that could not be judged."""
    try:
        with as_picture_errors(), open_file(path) as file:
            return format_of(file) is None and _is_metadata(PurePath(path), file)
    except PictureError:
        return False


def _is_metadata(path: PurePath, file: WatchedFile) -> bool:
    head = file.read_at(0, _HEAD_BYTES)
    if _APPLE_METADATA.match(head):
        return True
    # An empty file or an error page under such a name is a download that failed.
    if path.suffix.lower() in _MEDIA_SUFFIXES:
        return False
    if head.startswith(_COMPOUND_FILE):  # So are old Office files.
        return bool(_WINDOWS_CACHES.fullmatch(path.name))
    if not _is_text(head):
        return "@eaDir" in path.parts and path.name.endswith(("@SynoEAStream", "@SynoResource"))
    # A sidecar may hold a thumbnail, but its photo is judged.
    if b"adobe:ns:meta/" in head:
        return True
    text = file.read_at(0, _SEARCHED_BYTES + 1)
    return len(text) <= _SEARCHED_BYTES and not _ENCODED_PICTURE.search(_narrowed(text))


def _is_text(head: bytes) -> bool:
    head = _narrowed(head)
    return not _NOT_TEXT.search(head) and not _PICTURES_IN_TEXT.match(head)


def _narrowed(text: bytes) -> bytes:
    is_utf16 = text.startswith((b"\xff\xfe", b"\xfe\xff"))
    return text.decode("utf-16", "replace").encode() if is_utf16 else text
