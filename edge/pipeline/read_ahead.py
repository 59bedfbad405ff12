"""Running an iterable's tasks on all cores, and giving their answers in order."""

import contextvars
import os
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic

from edge.backends import Pending
from edge.parallel import FairSemaphore
from edge.pipeline.scheduler import Answer, Core, Task

_JOBS_PER_CORE, _BYTES_PER_CORE, _MOST_BYTES = 24, 8 << 20, 256 << 20
# Decoding several pictures and then scoring them is 5% faster than alternating, since the CPU's
# caches stay warm. A run never waits for a picture to come, and starts none after this long.
_LONGEST_RUN, _RUN_SECONDS = 8, 0.03
_CLOSING_SECONDS = 1


@dataclass
class Job(Generic[Answer]):
    task: Task[Pending[Answer]]
    size: int = 0
    """The bytes that it holds while it waits."""
    decoded: threading.Event | None = None
    """If given, the iterable is not asked for the next job until this one is decoded."""
    answer: Future[Answer] = field(default_factory=Future, init=False)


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
    _unfinished[ahead] = process
    reader.start()
    try:
        while (answer := ahead.next_answer()) is not None:
            yield answer.result()
            if os.getpid() != process:
                raise RuntimeError("a forked process cannot go on with its parent's results")
    finally:
        if os.getpid() == process and not sys.is_finalizing():
            ahead.stop()
            # The wait lets the caller close what it read from. It is bounded, since the garbage
            # collector may run this on a thread that holds a core or a lock.
            if reader is not threading.current_thread():
                reader.join(_CLOSING_SECONDS)


class _ReadAhead(Generic[Answer]):
    def __init__(self, cores: FairSemaphore) -> None:
        self._cores, self._workers = cores, ThreadPoolExecutor(cores.total, "edgeveil")
        # These wait for a GPU and do what follows it, so that neither a worker nor the caller does.
        self._finishers = ThreadPoolExecutor(cores.total, "edgeveil-finishing")
        self._room = FairSemaphore(min(_BYTES_PER_CORE * cores.total, _MOST_BYTES))
        self._waiting: deque[Job[Answer]] = deque()
        self._ordered: SimpleQueue[tuple[Future[Answer], int] | BaseException | None] = (
            SimpleQueue()
        )
        self._lock = threading.Lock()
        self._runs = self._working = 0
        self._stopped = False

    def read(self, jobs: Iterable[Job[Answer]]) -> None:
        # A job counts as at least this many bytes, which also limits their number.
        least = self._room.total // (_JOBS_PER_CORE * self._cores.total)
        with self._finishers, self._workers:
            try:
                for job in jobs:
                    self._room.acquire(room := min(max(job.size, least), self._room.total))
                    if self._stopped:
                        raise RuntimeError("the program is ending")
                    self._queue(job)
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
        self._room.release(self._room.total)

    def _queue(self, job: Job[Answer]) -> None:
        with self._lock:
            self._waiting.append(job)
            if self._working == self._cores.total:
                return
            self._working += 1
        self._workers.submit(self._work)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._working -= 1
                    return
            self._run_some()

    def _run_some(self) -> None:
        decoded: deque[tuple[Job[Answer], Callable[[], Pending[Answer]]]] = deque()
        score_decoded = partial(self._score, decoded)
        with Core(self._cores, lambda: not self._stopped, score_decoded, shares=True) as core:
            for job in self._take_run():
                try:
                    decoded.append((job, job.task(core)))
                except BaseException as error:
                    job.answer.set_exception(error)
                if job.decoded:
                    job.decoded.set()
            score_decoded()

    def _take_run(self) -> Iterator[Job[Answer]]:
        """Runs start at one job and grow, so that a short list still reaches every core."""
        length = min(1 + self._runs // self._cores.total, _LONGEST_RUN)
        self._runs += 1
        ends = time.monotonic() + _RUN_SECONDS
        with suppress(IndexError):
            for _ in range(length):
                yield self._waiting.popleft()
                if time.monotonic() > ends:
                    return

    def _score(self, decoded: deque[tuple[Job[Answer], Callable[[], Pending[Answer]]]]) -> None:
        """Those that come in quick succession are finished together, and so make one batch."""
        while decoded:
            started, ends = [], time.monotonic() + _RUN_SECONDS
            while decoded and time.monotonic() < ends:
                job, score = decoded.popleft()
                try:
                    started.append((job, score()))
                except BaseException as error:
                    job.answer.set_exception(error)
            try:
                self._finishers.submit(_finish, started)
            except RuntimeError:  # The program is ending.
                _finish(started)


def _finish(started: list[tuple[Job[Answer], Pending[Answer]]]) -> None:
    for job, pending in started:
        try:
            job.answer.set_result(pending())
        except BaseException as error:
            job.answer.set_exception(error)


_unfinished: weakref.WeakKeyDictionary[_ReadAhead[Any], int] = weakref.WeakKeyDictionary()


def _stop_all() -> None:
    for ahead, process in list(_unfinished.items()):
        if process == os.getpid():
            ahead.stop()


# Python joins a pool's threads before `atexit` runs, so they would first finish all that waits.
threading._register_atexit(_stop_all)  # type: ignore[attr-defined]
