"""Giving a decoding process a job, serving it the file's bytes, and taking its answers."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from queue import Empty, Queue
from typing import IO, NamedTuple, Protocol, runtime_checkable

from edge.errors import PictureError
from edge.media.failures import as_picture_errors
from edge.media.sandbox.decoders.channel import Message
from edge.media.sandbox.processes import Process

_TICK_SECONDS = 0.25
# The process limits its own CPU time where it can. A busy machine is given longer.
_PATIENCE = 3


@runtime_checkable
class SizedFile(Protocol):
    size: int

    def read_at(self, start: int, count: int) -> bytes: ...


class Job(NamedTuple):
    decoder: str
    """A module of `decoders`."""
    kind: str
    """What messages call the file."""
    seconds: int
    """Of a core, between two answers."""
    memory: int
    ahead: int = 2
    """How many answers may wait."""


@contextmanager
def started(
    job: Job,
    file: IO[bytes] | None,
    arguments: Mapping[str, object],
    pause: Callable[[], None] = lambda: None,
) -> Iterator["Answers"]:
    """The process gets no path. It asks for the bytes that it needs.

    `pause` is called while an answer is awaited.
    """
    size = file.size if isinstance(file, SizedFile) else None
    request = job._asdict() | {"size": size, "arguments": arguments}
    answers = Answers(job, file, request, pause)
    try:
        yield answers
    finally:
        answers.close()


class Answers:
    def __init__(
        self,
        job: Job,
        file: IO[bytes] | None,
        request: dict[str, object],
        pause: Callable[[], None],
    ) -> None:
        self._job, self._file, self._pause = job, file, pause
        self._process, self._owner = Process.take(), os.getpid()
        self._queue: Queue[Message | Exception] = Queue(job.ahead)
        self._closing = threading.Event()
        self.finished = False
        self.unanswered_bytes = 0
        """Those that the decoder has read since its last answer."""
        self._thread = threading.Thread(
            target=self._converse, args=(request,), name="edgeveil-sandbox", daemon=True
        )
        self._thread.start()

    def __iter__(self) -> Iterator[Message]:
        """Raises `PictureError` if the decoder fails."""
        silence = 0.0  # Not by the clock, which goes on while the program is suspended.
        while not self.finished:
            if message := self.wait(_TICK_SECONDS):
                silence = 0
                yield message
            elif (silence := silence + _TICK_SECONDS) > _PATIENCE * self._job.seconds:
                raise self._too_slow()
            elif not self.finished:
                self._pause()

    @property
    def is_ahead(self) -> bool:
        return 2 * self._queue.qsize() >= self._job.ahead

    def wait(self, seconds: float) -> Message | None:
        """None if nothing came in that time, or if the job has `finished`."""
        try:
            message = self._queue.get(timeout=seconds)
        except Empty:
            return None
        if isinstance(message, Exception):
            raise self._failure(message)
        if "finished" not in message.facts:
            return message
        self.finished = True
        if cause := message.facts["finished"]:
            raise PictureError(cause)
        return None

    def close(self) -> None:
        if os.getpid() != self._owner:
            return
        if self.finished:
            self._process.give_back()
            return
        self._closing.set()
        self._process.kill()
        with suppress(Empty):
            while True:
                self._queue.get_nowait()
        self._thread.join(1 if isinstance(self._file, SizedFile | None) else 0)
        self._process.close()

    def _converse(self, request: dict[str, object]) -> None:
        channel = self._process.channel
        try:
            channel.send(request)
            while not self._closing.is_set():
                message = channel.receive()
                if "read" in message.facts:
                    channel.send({}, block := self._read(*message.facts["read"]))
                    self.unanswered_bytes += len(block)
                    continue
                self.unanswered_bytes = 0
                self._queue.put(message)
                if "finished" in message.facts:
                    return
        except Exception as error:
            self._queue.put(error)

    def _read(self, start: int, count: int) -> bytes:
        assert self._file
        with as_picture_errors():
            if isinstance(self._file, SizedFile):
                return self._file.read_at(start, count)
            # A stream's bytes are passed on as they come.
            return bytes(getattr(self._file, "read1", self._file.read)(count))

    def _failure(self, error: Exception) -> PictureError:
        if isinstance(error, PictureError):
            return error
        if -self._process.kill() == getattr(signal, "SIGXCPU", None):
            return self._too_slow()
        kind = self._job.kind
        return PictureError(
            f"the {kind} stopped its decoder: it is damaged, or needs too much memory"
        )

    def _too_slow(self) -> PictureError:
        job = self._job
        return PictureError(f"the {job.kind} takes too long to read: the limit is {job.seconds} s")
