"""Running an iterable's tasks on all cores, and giving their answers in order."""

import contextvars
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Generic

from edge.parallel import FairSemaphore
from edge.pipeline.scheduler import Answer, Core, Task

_AHEAD_PER_CORE = 24
_AHEAD_BYTES = 64 << 20
# Decoding several pictures and then scoring them is 5% faster than alternating, since the CPU's
# caches stay warm. It never waits for a picture, and holds the first back only this long.
_LONGEST_RUN, _RUN_SECONDS = 8, 0.03
_SOURCE_GRACE_SECONDS = 1


@dataclass
class Job(Generic[Answer]):
    task: Task[Answer]
    size: int = 0
    """The bytes that it holds while it waits."""
    borrowed: bool = False
    """Whether it must be decoded before the iterable is asked for the next."""
    answer: Future[Answer] = field(default_factory=Future, init=False)
    decoded: threading.Event | None = field(default=None, init=False)


def in_order(jobs: Iterable[Job[Answer]], cores: FairSemaphore) -> Generator[Answer, None, None]:
    """`jobs` is read in another thread, so an answer is never held up by a slow iterable.

    If it raises, the exception comes after the answers to all the jobs that it gave.
    """
    ahead, process = _ReadAhead[Answer](cores), os.getpid()
    reader = threading.Thread(
        target=contextvars.copy_context().run,
        args=(ahead.read, jobs),
        name="edgeveil-sources",
        daemon=True,  # The iterable may block for ever.
    )
    reader.start()
    try:
        while (answer := ahead.next_answer()) is not None:
            yield answer.result()
            if os.getpid() != process:
                raise RuntimeError("a forked process cannot go on with its parent's results")
    finally:
        if os.getpid() == process and not sys.is_finalizing():
            ahead.stop()
            if reader is not threading.current_thread():  # The collector runs on any thread.
                reader.join(_SOURCE_GRACE_SECONDS)  # So the caller may close what it read from.


class _ReadAhead(Generic[Answer]):
    def __init__(self, cores: FairSemaphore) -> None:
        self._cores, self._workers = cores, ThreadPoolExecutor(cores.total, "edgeveil")
        self._room = FairSemaphore(_AHEAD_BYTES)
        self._waiting: deque[Job[Answer]] = deque()
        self._ordered: SimpleQueue[tuple[Future[Answer], int] | BaseException | None] = (
            SimpleQueue()
        )
        self._runs = 0
        self._stopped = False

    def read(self, jobs: Iterable[Job[Answer]]) -> None:
        # A job counts as at least its share of the number, and large ones still fill every core.
        least, most = (_AHEAD_BYTES // (n * self._cores.total) for n in (_AHEAD_PER_CORE, 2))
        try:
            for job in jobs:
                self._room.acquire(room := min(max(job.size, least), most))
                if self._stopped:
                    break
                job.decoded = threading.Event() if job.borrowed else None
                self._waiting.append(job)
                self._workers.submit(self._work)
                self._ordered.put((job.answer, room))
                if job.decoded:
                    job.decoded.wait()
        except BaseException as error:
            self._ordered.put(error)
        else:
            self._ordered.put(None)

    def next_answer(self) -> Future[Answer] | None:
        if isinstance(entry := self._ordered.get(), BaseException):
            raise entry
        if entry is None:
            return None
        self._room.release(entry[1])
        return entry[0]

    def stop(self) -> None:
        self._stopped = True
        self._room.release(_AHEAD_BYTES)
        with suppress(RuntimeError):  # The collector may have called this on a worker.
            self._workers.shutdown()

    def _work(self) -> None:
        """It is submitted once for each job, so it often finds that job taken."""
        if not self._waiting:
            return
        with Core(self._cores, lambda: not self._stopped, shares=True) as core:
            for job, score in self._decode_some(core):
                try:
                    job.answer.set_result(score())
                except BaseException as error:
                    job.answer.set_exception(error)

    def _decode_some(self, core: Core) -> list[tuple[Job[Answer], Callable[[], Answer]]]:
        decoded: list[tuple[Job[Answer], Callable[[], Answer]]] = []
        ends = time.monotonic() + _RUN_SECONDS
        # Runs start at one job and grow, so that a short list still reaches every core.
        for _ in range(min(1 + self._runs // self._cores.total, _LONGEST_RUN)):
            try:
                job = self._waiting.popleft()
            except IndexError:
                break
            try:
                decoded.append((job, job.task(core)))
            except BaseException as error:
                job.answer.set_exception(error)
            if job.decoded:
                job.decoded.set()
            if time.monotonic() > ends:
                break
        self._runs += 1
        return decoded
