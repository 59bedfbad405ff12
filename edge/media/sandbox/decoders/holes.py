"""Stretches of zeros that a download has not filled. A demuxer passes over them in silence."""

import os
from typing import IO

_ZEROS = bytes(4096)
_MOST_KEPT, _PROBES = 32, 8
_LEAST_IN_ASF = 1 << 17  # It pads its packets with zeros.


class Holes:
    """Keeps the longest stretches between packets, since silence inside a packet is zeros too."""

    def __init__(self, format: str) -> None:
        self._least = _LEAST_IN_ASF if format == "asf" else 2 * len(_ZEROS)
        self._end: int | None = None
        self._gaps: list[range] = []

    def add_packet(self, start: int | None, size: int) -> None:
        end = self._end
        if start is None or end is None:
            self._end = start + size if start is not None else end and end + size
            return
        if start - end >= self._least:
            self._gaps = sorted([*self._gaps, range(end, start)], key=len)[-_MOST_KEPT:]
        elif start < end:  # The tracks are not in turns, so it was no gap.
            self._gaps = [gap for gap in self._gaps if start not in gap]
        self._end = max(end, start + size)

    def are_in(self, file: IO[bytes]) -> bool:
        return any(_has_zeros(file, gap) for gap in self._gaps)

    def is_at_end(self, file: IO[bytes]) -> bool:
        """After the last packet, where the demuxer may have given up."""
        size = file.seek(0, os.SEEK_END)
        rest = range(self._end or size, size)
        return are_zeros(file, size - len(_ZEROS)) or _has_zeros(file, rest)


def _has_zeros(file: IO[bytes], gap: range) -> bool:
    starts = gap[: -len(_ZEROS) : max(len(gap) // _PROBES, len(_ZEROS) // 2)]
    return any(are_zeros(file, start) for start in starts)


def are_zeros(file: IO[bytes], start: int) -> bool:
    file.seek(max(start, 0))
    return file.read(len(_ZEROS)) == _ZEROS
