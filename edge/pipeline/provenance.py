"""Which model and which file content a scan's record describes."""

import hashlib
import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass

from edge.backends import Backend
from edge.backends.second import SecondBackend
from edge.errors import PictureError
from edge.media.failures import as_picture_errors
from edge.media.limits import MAX_BYTES
from edge.policy import Policy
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

    def __fspath__(self) -> str:
        return self.path


def model_id(
    backend: Backend, second: SecondBackend | None, covert_file: str, policy: Policy
) -> str:
    """The same for classifiers that give each picture the same scores."""
    # Where suggestive pictures pass, the threshold affects which view's scores are given.
    threshold = None if policy.flags_suggestive else policy.threshold
    facts = (VERSION, backend.description, covert_file, threshold)
    digest = hashlib.sha256(
        repr((facts, second and (second.description, second.digest()))).encode()
    )
    digest.update(backend.content)
    return digest.hexdigest()[:16]


@as_picture_errors()
def watch(path: str, model: str) -> Callable[[], Provenance | None]:
    """Call this before reading a file, and what it returns afterwards.

    The hash comes last, so that no time is spent on a file that proves not to be a picture.
    """
    now, before = time.time_ns(), os.stat(path)
    if not stat.S_ISREG(before.st_mode):
        return lambda: None
    tick = _FINE_TICK_NS if before.st_mtime_ns % 10**9 else _COARSE_TICK_NS
    settled = min(abs(now - before.st_mtime_ns), abs(now - before.st_ctime_ns)) > tick
    first = None if settled or before.st_size > MAX_BYTES else _sha256(path)

    @as_picture_errors()
    def provenance() -> Provenance:
        digest = _sha256(path)
        if _signature(os.stat(path)) != _signature(before) or first not in (None, digest):
            raise PictureError("the file changed while it was being read")
        return Provenance(model, digest, _signature(before) if settled else "")

    return provenance


def still_holds(path: str, provenance: Provenance) -> bool:
    """Whether the file has the same content. It is read only if its metadata has changed."""
    try:
        status = os.stat(path)
        if _signature(status) == provenance.stat:
            return True
        return stat.S_ISREG(status.st_mode) and _sha256(path) == provenance.sha256
    except OSError:
        return False


def _signature(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _sha256(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()
