"""Keeping glibc's allocator from growing with the number of threads."""

import ctypes
import platform

_M_ARENA_MAX = -8


def limit_arenas(cores: int) -> None:
    """It would make eight for each core. Each reserves 64 MB, and keeps what was freed in it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, cores)
