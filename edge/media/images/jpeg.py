"""A JPEG file's segments."""

import re
from collections.abc import Iterator
from itertools import product, takewhile
from typing import NamedTuple

from edge.media.images.orientation import orientations
from edge.media.images.picture import Looks

END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\0\x01\xd0-\xd7\xff]")
_SCAN, _END, _EXIF, _PROFILE, _ADOBE, _COMMENT = 0xDA, 0xD9, 0xE1, 0xE2, 0xEE, 0xFE
_METADATA = {*range(0xE0, 0xF0), _COMMENT}
_SEQUENTIAL, _FRAMES = (0xC0, 0xC1, 0xC9), (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)
_BETWEEN_SCANS = {0xC4, 0xCC, _SCAN, 0xDB, 0xDC, 0xDD, *_METADATA}
_MOST_SEGMENTS = 20_000


class _Segment(NamedTuple):
    marker: int
    start: int
    end: int
    """A scan's pixels follow its segment."""


def looks_of(content: bytes) -> Looks:
    exif, xmp, profile = b"", b"", {}
    for marker, start, end in _header(content):
        if marker == _EXIF and content.startswith(b"Exif\0", start + 4):
            exif = exif or content[start + 10 : end]
        elif marker == _EXIF and content.startswith(b"http://ns.adobe.com/xap/", start + 4):
            xmp = content[start:end]
        elif marker == _PROFILE and content.startswith(b"ICC_PROFILE\0", start + 4):
            profile[content[start + 16 : start + 17]] = content[start + 18 : end]
    whole_profile = b"".join(profile[number] for number in sorted(profile))
    return Looks(orientations(exif, xmp=xmp), whole_profile or None)


def has_index(content: bytes) -> bool:
    return any(content.startswith(b"MPF\0", one.start + 4) for one in _header(content))


def end_of(content: bytes, start: int) -> int:
    """Where the picture that begins at `start` ends."""
    return next((one.end for one in _segments(content, start) if one.marker == _END), len(content))


def lacks_scans(content: bytes) -> bool:
    """Whether it has no end marker, and some colour or detail was to come in a later scan."""
    components, is_sequential, done = 1, True, set[tuple[int, int]]()
    for marker, start, end in _segments(content, 0):
        if marker == _END:
            return False
        if marker in _FRAMES and end <= len(content):
            components, is_sequential = content[start + 9], marker in _SEQUENTIAL
        elif marker == _SCAN and end < len(content):
            first, last, bits = (0, 63, 0) if is_sequential else content[end - 3 : end]
            if not bits & 15:
                done |= set(product(content[start + 5 : end - 3 : 2], range(first, last + 1)))
            if len(done) >= 64 * components:
                return False
    return True


def pixels_only(content: bytes) -> bytes:
    """Without its metadata, its end marker, and whatever follows its last scan."""
    kept, scan_from, is_last = [content[:2]], None, False
    components = 0
    for marker, start, end in _segments(content := content.rstrip(b"\0"), 0):
        if scan_from is not None:
            kept.append(content[scan_from:start])
            if is_last or marker not in _BETWEEN_SCANS:
                return b"".join(kept)
        is_colour_space = marker == _ADOBE and end - start >= 16
        if marker not in _METADATA or is_colour_space:
            kept.append(content[start:end])
        if marker in _SEQUENTIAL:
            components = content[start + 9]
        if marker == _SCAN or scan_from is not None:
            scan_from = end
            is_last = marker == _SCAN and content[start + 4 : start + 5] == bytes([components])
    return b"".join([*kept, content[scan_from or len(content) :]])


def _header(content: bytes) -> Iterator[_Segment]:
    return takewhile(lambda segment: segment.marker != _SCAN, _segments(content, 0))


def _segments(content: bytes, start: int) -> Iterator[_Segment]:
    at = start + 2
    for _ in range(_MOST_SEGMENTS):
        if not (found := _MARKER.search(content, at)):
            return
        marker, at = found[0][1], found.end()
        if marker != _END:
            at += int.from_bytes(content[at : at + 2], "big")
        yield _Segment(marker, found.start(), at)
