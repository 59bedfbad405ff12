"""The decoding processes. One that has finished a job waits for the next, which saves its start."""

import atexit
import os
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path

from edge.media.sandbox.decoders.channel import Channel
from edge.parallel import usable_cores

# Run by its path, since `-m` would first import all of `edge`.
_PROGRAM = Path(__file__).with_name("main.py")
# Each of their threads and arenas would reserve memory.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
_PIPE_BYTES = 1 << 20
_MOST_JOBS = 500  # A decoder may leak.


class Process:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # FFmpeg would print a stream's password there.
            env=os.environ | _ENVIRONMENT,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._pipes = (self._process.stdout, self._process.stdin)
        self.channel = Channel(*self._pipes)
        self._jobs = 0
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                for pipe in self._pipes:
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    @classmethod
    def take(cls) -> "Process":
        with suppress(IndexError):
            while (process := _idle.pop())._process.poll() is not None:
                process.close()
            return process
        return cls()

    def give_back(self) -> None:
        self._jobs += 1
        if self._jobs < _MOST_JOBS and len(_idle) < _MOST_IDLE:
            _idle.append(self)
        else:
            self.close()

    def kill(self) -> int:
        """Its exit status, which is its own if it had ended already."""
        self._process.kill()
        return self._process.wait()

    def close(self) -> None:
        self.kill()
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.close()


_idle: deque[Process] = deque()
_MOST_IDLE = min(usable_cores(), 8)


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)
