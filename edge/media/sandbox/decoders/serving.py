"""Doing one job after another, each within its limits."""

import io
import math
import os
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from typing import IO

from . import Refusal
from .channel import Channel, Facts
from .raw_files import FetchedFile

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


class _ParentsFile(FetchedFile):
    def __init__(self, channel: Channel, size: int | None) -> None:
        super().__init__(size)
        self._channel = channel

    def fetch(self, start: int, count: int) -> bytes:
        self._channel.send({"read": [start, count]})
        return self._channel.receive().payload
