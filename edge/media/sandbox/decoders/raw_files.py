"""A file that is read through something else, on either side of the sandbox."""

import io
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class FetchedFile(io.RawIOBase):
    """It is a stream if it has no size."""

    def __init__(self, size: int | None) -> None:
        self._size, self._at = size, 0

    def fetch(self, start: int, count: int) -> bytes:
        raise NotImplementedError

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._size is not None

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._at = max(offset + (0, self._at, self._size or 0)[whence], 0)
        return self._at

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._next(self._size or 0), b""))

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer).cast("B")
        block = self._next(len(view))
        view[: len(block)] = block
        return len(block)

    def _next(self, count: int) -> bytes:
        if self._size is not None and self._at >= self._size:
            return b""
        block = self.fetch(self._at, count)
        self._at += len(block)
        return block
