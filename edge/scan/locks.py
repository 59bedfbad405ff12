"""Keeping two writers from one file. The locks are advisory, and Windows has none of them."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def try_lock(descriptor: int, *, shared: bool = False) -> bool:
    """False if another holds the lock. A file system without locks refuses nobody."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True


@contextmanager
def locked_standard_output() -> Iterator[bool]:
    """Where it is a file, no scan can resume that meanwhile. False if one is doing so."""
    is_file = sys.platform != "win32" and stat.S_ISREG(os.fstat(1).st_mode)
    try:
        yield not is_file or try_lock(1, shared=True)
    finally:
        if is_file and sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # The shell may hold the file open for its next command.
                fcntl.flock(1, fcntl.LOCK_UN)
