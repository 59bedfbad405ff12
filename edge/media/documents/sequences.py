"""Pictures that follow one another in one file, as FFmpeg pipes them and cameras record them."""

import re
from collections.abc import Callable, Generator
from functools import partial

from edge.errors import PictureError
from edge.media.documents import Member
from edge.media.files import open_file
from edge.media.formats import PICTURES
from edge.media.images import jpeg, png, tiff
from edge.media.limits import ENDS_EARLY

_ENDS: dict[str, Callable[[bytes, int], int]] = {
    "JPEG": jpeg.end_of,
    "PNG": png.end_of,
    "GIF": lambda content, start: _end_of_gif(content, start),
    "TIFF": tiff.end_of,
    "BMP": lambda content, start: start + _number(content, start + 2),
    "WebP": lambda content, start: start + 8 + _number(content, start + 4),
}
# Far quicker than finding the end, and true of few photos.
_JPEG_AFTER_JPEG = re.compile(rb"\xff\xd9[\0\r\n]*\xff\xd8\xff")
_GIF_BEFORE_GIF = re.compile(rb"\0;(?=GIF8[79]a)")
_NEXT = {name: re.compile(rb"[\0\r\n]*(?=%s)" % PICTURES[name], re.DOTALL) for name in _ENDS}


def is_sequence(content: bytes, format: str) -> bool:
    if format not in _ENDS:
        return False
    # A camera's previews, depth maps and gain maps are listed in its MPF segment.
    if format == "JPEG" and (not _JPEG_AFTER_JPEG.search(content) or jpeg.has_index(content)):
        return False
    return _next_start(content, format, 0) is not None


def members(content: bytes, format: str) -> Generator[Member, None, None]:
    return _members(content, 0, partial(_next_start, content, format))


def parts(content: bytes) -> Generator[Member, None, None]:
    """A saved camera stream does not say for how long each is shown, so all are judged."""

    def after(at: int) -> int | None:
        return found if (found := content.find(b"\xff\xd8\xff", at)) >= 0 else None

    if (first := after(0)) is None:
        raise PictureError(ENDS_EARLY)
    return _members(content, first, lambda at: after(jpeg.end_of(content, at)))


def _members(
    content: bytes, start: int | None, next_start: Callable[[int], int | None]
) -> Generator[Member, None, None]:
    number, last = 0, None
    while start is not None:
        end = next_start(start)
        number, picture = number + 1, content[start:end]
        if picture != last:
            shares = (start / len(content), len(picture) / len(content))
            yield Member(f"picture {number}", partial(open_file, picture), *shares)
        start, last = end, picture


def _next_start(content: bytes, format: str, start: int) -> int | None:
    end = _ENDS[format](content, start)
    following = _NEXT[format].match(content, end) if end > start else None
    return following.end() if following else None


def _end_of_gif(content: bytes, start: int) -> int:
    return found.end() if (found := _GIF_BEFORE_GIF.search(content, start)) else len(content)


def _number(content: bytes, at: int) -> int:
    return int.from_bytes(content[at : at + 4], "little")
