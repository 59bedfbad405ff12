"""Sharing the cores among pictures."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Enough queued work that one slow item does not leave the other workers idle.
_AHEAD_PER_WORKER = 3
_LARGEST_CHUNK = 8


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def keep_opencv_to_one_thread() -> None:
    """Each picture has a core already, and OpenCV's own threads would spin on the others."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")


def in_chunks(items: Iterable[Item], workers: int) -> Iterator[list[Item]]:
    """Chunks that start at one item and grow, so that a short list still reaches every worker."""
    remaining = iter(items)
    for index in count():
        chunk = list(islice(remaining, min(1 + index // workers, _LARGEST_CHUNK)))
        if not chunk:
            return
        yield chunk


def ordered_map(
    function: Callable[[Item], Answer],
    items: Iterable[Item],
    workers: int,
    on_end: Callable[[], None] = lambda: None,
) -> Iterator[Answer]:
    """Like `Executor.map`, but it reads only a little ahead, so `items` may be endless.

    `on_end` comes before it waits for the calls that are still running, and can hurry them.
    """
    pending: deque[Future[Answer]] = deque()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="edgeveil")
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) >= workers * _AHEAD_PER_WORKER or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        on_end()
        pool.shutdown(cancel_futures=True)


class Cores:
    """Lets one picture per core be in progress, which also bounds the decoded pixels in memory."""

    def __init__(self, count: int) -> None:
        self._free = threading.Semaphore(count)
        self._users: set[int] = set()

    @property
    def contended(self) -> bool:
        return len(self._users) > 1

    @contextmanager
    def take_one(self) -> Iterator[None]:
        self._users.add(threading.get_ident())
        try:
            with self._free:
                yield
        finally:
            self._users.discard(threading.get_ident())
