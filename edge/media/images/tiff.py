"""A TIFF file's directories. libtiff ends the list at a damaged one, as if there were no more."""

import struct
from collections.abc import Iterator
from typing import Literal

from edge.errors import PictureError
from edge.media.limits import ENDS_EARLY, check_frames

_KIND_OF_IMAGE, _OTHER_IMAGES = 254, 330


def count_pages(content: bytes) -> int:
    """Raises `PictureError` if a page is missing, or if the first is only a preview."""
    seen: set[int] = set()
    for start, entries in _directories(content):
        if start in seen:
            break
        if not seen:
            tags = dict(entries)
            is_preview = any(tags.get(_KIND_OF_IMAGE, b"")) and _OTHER_IMAGES in tags
            if is_preview or content[8:10] == b"CR":
                raise PictureError(
                    "it is a raw photo or a layered TIFF, of which only a preview can be read"
                )
        seen.add(start)
        check_frames(len(seen))
    return len(seen)


def end_of(content: bytes, start: int) -> int:
    """Where the first directory ends. FFmpeg writes that last, so its next picture begins there."""
    order: Literal["little", "big"] = "little" if content[start] == ord("I") else "big"
    at = start + int.from_bytes(content[start + 4 : start + 8], order)
    end = at + 2 + 12 * int.from_bytes(content[at : at + 2], order) + 4
    return len(content) if any(content[end - 4 : end]) else end


def _directories(content: bytes) -> Iterator[tuple[int, Iterator[tuple[int, bytes]]]]:
    """Where each begins, and its tags with the bytes of their values."""
    order, is_big = "<" if content[:2] == b"II" else ">", b"+" in content[2:4]
    count, entry, offset = (
        struct.Struct(order + code)
        for code in (("Q", "H10x8s", "Q") if is_big else ("H", "H6x4s", "I"))
    )
    try:
        (start,) = offset.unpack_from(content, offset.size)
        while length := count.unpack_from(content, start)[0] * entry.size if start else 0:
            first = start + count.size
            if first + length > len(content):
                break
            yield start, entry.iter_unpack(memoryview(content)[first : first + length])
            if not any(following := content[first + length : first + length + offset.size]):
                return
            (start,) = offset.unpack(following)
    except (struct.error, OverflowError):
        pass
    raise PictureError(ENDS_EARLY)
