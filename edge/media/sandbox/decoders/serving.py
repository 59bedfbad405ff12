"""Doing one job after another, each within its limits."""

import io
import math
import os
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from typing import IO, TYPE_CHECKING

from . import Refusal
from .channel import Channel, Facts

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BLOCK = 1 << 18


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    channel = Channel(sys.stdin.buffer, open(os.dup(1), "wb"))  # noqa: SIM115
    os.dup2(2, 1)  # A library may print.
    _limit("CORE", 0)  # A dump would put the picture on the disk.
    while True:
        channel.send({"finished": _run(channel.receive().facts, channel)})


def _run(job: Facts, channel: Channel) -> str | None:
    """The cause, if it fails."""
    _limit("CPU", time.process_time() + 60)
    decode = import_module(f".{job['decoder']}", __package__).decode
    _limit("DATA", job["memory"])
    raw = _ParentsFile(channel, job["size"])
    file: IO[bytes] | io.RawIOBase = io.BufferedReader(raw, _BLOCK) if raw.seekable() else raw
    try:
        _limit("CPU", time.process_time() + job["seconds"])
        for message in decode(file, **job["arguments"]):
            channel.send(*message)
            _limit("CPU", time.process_time() + job["seconds"])
    except Refusal as refusal:
        return str(refusal)
    except MemoryError:
        return f"the {job['kind']} needs too much memory"
    except Exception as error:
        # FFmpeg's errors name the address, with its password, everywhere but in `strerror`.
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:200]
        return f"the {job['kind']} cannot be read ({cause})"
    return None


def _limit(name: str, amount: float) -> None:
    if sys.platform != "win32":
        import resource

        kind = getattr(resource, f"RLIMIT_{name}")
        with suppress(ValueError, OSError):  # A lower limit is in force, or macOS has none.
            resource.setrlimit(kind, (math.ceil(amount), resource.getrlimit(kind)[1]))


class _ParentsFile(io.RawIOBase):
    """A stream if it has no size."""

    def __init__(self, channel: Channel, size: int | None) -> None:
        self._channel, self._size, self._at = channel, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._size is not None

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._at = max(offset + (0, self._at, self._size or 0)[whence], 0)
        return self._at

    def readall(self) -> bytes:
        return self._fetch(self._size or 0)

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer).cast("B")
        block = self._fetch(len(view))
        view[: len(block)] = block
        return len(block)

    def _fetch(self, count: int) -> bytes:
        if self._size is not None and self._at >= self._size:
            return b""
        self._channel.send({"read": [self._at, count]})
        block = self._channel.receive().payload
        self._at += len(block)
        return block
