"""A source's bytes as a file that can seek and knows its size, wherever they come from."""

import io
import os
import stat
import sys
from collections.abc import Callable
from typing import IO

from edge.errors import PictureError
from edge.media.limits import MAX_BYTES, TOO_MANY_BYTES
from edge.media.sandbox.decoders.raw_files import FetchedFile

_BLOCK = 1 << 20


class WatchedFile(io.BufferedReader):
    """Runs `checks` at each read, which is the only point at which a decoder can be stopped."""

    def __init__(self, raw: io.RawIOBase | io.BytesIO, size: int) -> None:
        super().__init__(raw)
        self.size = size
        self.checks: list[Callable[[], None]] = []

    def read(self, size: int | None = -1, /) -> bytes:
        for check in self.checks:
            check()
        # A damaged length field must not reserve gigabytes.
        return super().read(size if size is None or size <= self.size else self.size)

    def read_at(self, start: int, count: int) -> bytes:
        self.seek(min(start, self.size))
        return self.read(count)

    def close(self) -> None:
        self.checks.clear()  # A check may refer to the image, which would make a cycle.
        super().close()


class BorrowedFile(FetchedFile):
    """An open file that can seek. Closing this leaves it open, and where it was."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._start = file, file.tell()
        file.seek(0, os.SEEK_END)
        self.size = file.tell()
        super().__init__(self.size)

    def fetch(self, start: int, count: int) -> bytes:
        self._file.seek(start)
        return self._file.read(count)

    def close(self) -> None:
        if not self.closed and not getattr(self._file, "closed", False):
            self._file.seek(self._start)
        super().close()


def can_seek(file: IO[bytes]) -> bool:
    return bool(getattr(file, "seekable", lambda: hasattr(file, "seek"))())


def open_file(source: str | os.PathLike[str] | bytes | IO[bytes]) -> WatchedFile:
    if isinstance(source, bytes):
        return WatchedFile(io.BytesIO(source), len(source))
    if not isinstance(source, str | os.PathLike):
        if not can_seek(source):
            return open_file(read_stream(source))
        return WatchedFile(borrowed := BorrowedFile(source), borrowed.size)
    raw = io.FileIO(source, opener=_without_waiting)
    status = os.fstat(raw.fileno())
    if stat.S_ISREG(status.st_mode):
        return WatchedFile(raw, status.st_size)
    with io.BufferedReader(raw) as stream:
        if stat.S_ISCHR(status.st_mode) or stat.S_ISBLK(status.st_mode):
            raise PictureError("it is a device, not a file")
        if sys.platform != "win32":
            os.set_blocking(raw.fileno(), True)
        return open_file(read_stream(stream))


def read_stream(stream: IO[bytes]) -> bytes:
    """All of a pipe, which may never end."""
    content = io.BytesIO()
    while block := stream.read(_BLOCK):
        if content.tell() + len(block) > MAX_BYTES:
            raise PictureError(f"{TOO_MANY_BYTES} for a pipe")
        content.write(block)
    return content.getvalue()


def _without_waiting(path: str, flags: int) -> int:
    """Open without blocking, so that a named pipe with no writer reads as empty."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
