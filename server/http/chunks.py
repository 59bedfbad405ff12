"""Reading a chunked body a piece at a time. Cheroot would reserve whatever a chunk announces."""

import re
from typing import IO

_SIZE_LINE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?\r\n")
_LONGEST_LINE = 1024


class Chunks:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._left = stream, 0
        self.ended = False

    def read(self, size: int) -> bytes:
        """At most `size` bytes, and none only at the end."""
        if not self._left and not self.ended:
            if not (line := _SIZE_LINE.fullmatch(self._stream.readline(_LONGEST_LINE))):
                raise ValueError("a chunk has no size")
            self._left = int(line[1], 16)
            if not self._left:
                while self._stream.readline(_LONGEST_LINE).strip():  # Trailers
                    pass
                self.ended = True
        if self.ended:
            return b""
        piece = self._stream.read(min(size, self._left))
        self._left -= len(piece)
        if not piece or (not self._left and self._stream.read(2) != b"\r\n"):
            raise ValueError("a chunk is not whole")
        return piece
