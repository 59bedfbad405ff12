"""A JPEG XL file's header. Its plugin decodes as it opens, so the size is read here first."""

from typing import NamedTuple

from edge.errors import PictureError

# A field's first two bits choose among four (offset, further bits).
_Choices = tuple[tuple[int, int], ...]
_SIDE: _Choices = ((1, 9), (1, 13), (1, 18), (1, 30))
_PREVIEW_SIDE: _Choices = ((1, 6), (65, 8), (321, 10), (1345, 12))
_PREVIEW_EIGHTHS: _Choices = ((16, 0), (32, 0), (1, 5), (33, 9))
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_SIGNATURE = b"\xff\x0a"


class Header(NamedTuple):
    width: int
    height: int
    animated: bool


def read_header(content: bytes) -> Header:
    bits = _Bits(_codestream(content))
    width, height = bits.size()
    animated = False
    if not bits.take(1) and bits.take(1):  # Not all defaults, and it has the extra fields.
        bits.take(3)  # The orientation
        if bits.take(1):
            bits.size()
        if bits.take(1):
            side = _PREVIEW_EIGHTHS if bits.take(1) else _PREVIEW_SIDE
            bits.choice(side)
            if not bits.take(3):
                bits.choice(side)
        animated = bool(bits.take(1))
    return Header(width, height, animated)


def _codestream(content: bytes) -> bytes:
    """Its first bytes after the signature, from a bare stream or from the container's boxes."""
    if content.startswith(_SIGNATURE):
        return content[2:64]
    found, start = b"", 0
    for _ in range(1000):
        size = int.from_bytes(content[start : start + 4], "big")
        kind = content[start + 4 : start + 8]
        body = start + 8
        if size == 1:
            size, body = int.from_bytes(content[body : body + 8], "big"), body + 8
        end = start + size if size else len(content)
        if kind in (b"jxlc", b"jxlp"):
            body += 4 * (kind == b"jxlp")
            found += content[body : min(end, body + 64)]
        if len(found) >= 64 or (start := end) >= len(content):
            break
    if not found.startswith(_SIGNATURE):
        raise PictureError("its JPEG XL header is damaged")
    return found[2:]


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._rest = int.from_bytes(content, "little")

    def take(self, count: int) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return value

    def choice(self, choices: _Choices) -> int:
        offset, count = choices[self.take(2)]
        return offset + self.take(count)

    def size(self) -> tuple[int, int]:
        small = self.take(1)

        def side() -> int:
            return 8 * (1 + self.take(5)) if small else self.choice(_SIDE)

        height = side()
        if not (ratio := self.take(3)):
            return side(), height
        across, down = _RATIOS[ratio - 1]
        return height * across // down, height
