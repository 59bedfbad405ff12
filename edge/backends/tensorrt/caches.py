"""What TensorRT learns about a GPU, kept in the user's cache folder to spare it the work."""

import hashlib
from contextlib import suppress
from pathlib import Path

from edge.files import cache_folder, write_whole

_HASH_BYTES = hashlib.sha256().digest_size


class GpuCache:
    """One that is missing, damaged or cannot be saved only costs time, so that is no error."""

    def __init__(self, kind: str, *keys: object) -> None:
        name = hashlib.sha256(repr(keys).encode()).hexdigest()[:16]
        self._path: Path = cache_folder() / f"{kind}-{name}.cache"
        self.content = b""
        with suppress(OSError):
            stored = self._path.read_bytes()
            if hashlib.sha256(stored[_HASH_BYTES:]).digest() == stored[:_HASH_BYTES]:
                self.content = stored[_HASH_BYTES:]

    def save(self, content: bytes) -> None:
        if content != self.content:
            with suppress(OSError):
                write_whole(self._path, hashlib.sha256(content).digest() + content)
            self.content = content
