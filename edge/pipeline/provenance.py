"""Which model and which file content a scan's record describes."""

import hashlib
import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from edge.backends import Backend
from edge.backends.second import SecondBackend
from edge.errors import PictureError
from edge.media.failures import as_picture_errors
from edge.media.files import open_file
from edge.media.limits import MAX_BYTES
from edge.media.sources import Source, openable
from edge.result import Provenance
from edge.version import VERSION

_BLOCK = 1 << 18
# A file that changed this recently may change again without getting a new time stamp. FAT's
# stamps are whole seconds, two apart.
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


@dataclass(frozen=True)
class ScannedFile(os.PathLike[str]):
    """A path from a scan's listing. It may be read later, and its result gets a `Provenance`."""

    path: str
    is_walked: bool = False
    """Whether it was met in a folder, and so is skipped if it is plainly no media."""
    needs_fingerprint: bool = False

    def __fspath__(self) -> str:
        return self.path


class FileContent(NamedTuple):
    sha256: str
    stat: str


def model_id(backend: Backend, second: SecondBackend | None, covert_file: str) -> str:
    """The same for classifiers that give each view the same scores."""
    facts = (VERSION, backend.description, covert_file)
    digest = hashlib.sha256(
        repr((facts, second and (second.description, second.digest()))).encode()
    )
    digest.update(backend.content)
    return digest.hexdigest()[:16]


@as_picture_errors()
def watch(path: str) -> Callable[[], FileContent | None]:
    """Call this before reading a file, and what it returns afterwards.

    The hash comes last, so that no time is spent on a file that proves not to be a picture.
    """
    now, before = time.time_ns(), os.stat(path)
    if not stat.S_ISREG(before.st_mode):
        return lambda: None
    tick = _FINE_TICK_NS if before.st_mtime_ns % 10**9 else _COARSE_TICK_NS
    settled = min(abs(now - before.st_mtime_ns), abs(now - before.st_ctime_ns)) > tick
    first = None if settled or before.st_size > MAX_BYTES else sha256_of(path)

    @as_picture_errors()
    def content() -> FileContent:
        digest = sha256_of(path)
        if _signature(os.stat(path)) != _signature(before) or first not in (None, digest):
            raise PictureError("the file changed while it was being read")
        return FileContent(str(digest), _signature(before, settled))

    return content


def content_of(path: str, earlier: Provenance | None = None) -> FileContent | None:
    """None if it cannot be read. It is not read if its metadata is as it was `earlier`."""
    try:
        signature = _signature(os.stat(path))
        # A drive may have another number each time that it is mounted.
        if earlier and signature.rpartition(":")[0] == earlier.stat.rpartition(":")[0]:
            return FileContent(earlier.sha256, signature)
        return watch(path)()
    except (OSError, ValueError, PictureError):
        return None


def size_and_device(provenance: Provenance | None) -> tuple[int | None, int | None]:
    numbers = provenance.stat.split(":") if provenance else []
    return (int(numbers[0]), int(numbers[4])) if len(numbers) == 5 else (None, None)


@as_picture_errors()
def sha256_of(source: Source) -> str | None:
    """None for pixels, which are no file."""
    if isinstance(opened := openable(source), Image.Image):
        return None
    digest = hashlib.sha256()
    with open_file(opened) as file:
        while block := file.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()


def _signature(status: os.stat_result, trusts_times: bool = True) -> str:
    times = f"{status.st_mtime_ns}:{status.st_ctime_ns}" if trusts_times else ":"
    return f"{status.st_size}:{times}:{status.st_ino}:{status.st_dev}"
