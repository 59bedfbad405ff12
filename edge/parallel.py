"""Threads: how many to use, sharing a resource among them, and surviving a fork."""

import math
import os
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Enough queued work that one slow item does not leave the other workers idle.
_AHEAD_PER_WORKER = 3


def usable_cores() -> int:
    """Those that the process may run on, or fewer if its container has a CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min([len(os.sched_getaffinity(0)), *map(math.ceil, cpu_quotas())])


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """In cores, of the process's control group and of each one above it, in cgroup v2 or v1."""
    groups = []
    with suppress(OSError):
        groups = (root / "proc/self/cgroup").read_text(errors="replace").splitlines()
    for _, controllers, group in (line.split(":", 2) for line in groups):
        if not controllers:
            mount, names = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, names = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # A container may see its own group mounted as the root, under the host's name for it.
        for folder in (own := Path(group.lstrip("/")), *own.parents):
            with suppress(OSError, ValueError):  # No quota is written as "max" or -1.
                text = " ".join((root / mount / folder / name).read_text() for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield quota / period


def keep_opencv_to_one_thread() -> None:
    """Each picture has a core already, and OpenCV's own threads would spin on the others."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")


def ordered_map(
    function: Callable[[Item], Answer], items: Iterable[Item], workers: int
) -> Iterator[Answer]:
    """Like `Executor.map`, but it reads only a little ahead, so `items` may be endless."""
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
        pool.shutdown(cancel_futures=True)


class _HasThreads(Protocol):
    def after_fork(self) -> None: ...


_to_reset: weakref.WeakSet[_HasThreads] = weakref.WeakSet()


def reset_after_fork(owner: _HasThreads) -> None:
    """A forked child has none of its parent's other threads, but has the locks that they held."""
    _to_reset.add(owner)


def _reset_all() -> None:
    for owner in list(_to_reset):
        owner.after_fork()


_to_drain: "weakref.WeakSet[FairSemaphore]" = weakref.WeakSet()
_forking = threading.local()
# Bounded, because the thread that forks may itself hold a part.
_DRAINING_SECONDS = 5


def drain_before_fork(semaphore: "FairSemaphore") -> None:
    """A fork then waits for the work that holds it.

    That may hold a lock of an import or a native library, for which a child would wait for ever.
    """
    _to_drain.add(semaphore)


def _drain_all() -> None:
    _forking.taken = [one for one in list(_to_drain) if one.acquire(one.total, _DRAINING_SECONDS)]


def _release_all() -> None:
    while _forking.taken:
        semaphore = _forking.taken.pop()
        semaphore.release(semaphore.total)


if sys.platform != "win32":
    os.register_at_fork(before=_drain_all, after_in_parent=_release_all, after_in_child=_reset_all)


class FairSemaphore:
    """Any amount may be taken at once, first come, first served.

    With `threading.Semaphore`, a thread that has just released it can keep taking it again.
    """

    def __init__(self, total: int) -> None:
        self.total = total
        self.after_fork()
        reset_after_fork(self)

    def after_fork(self) -> None:
        self._free, self._changed = self.total, threading.Condition()
        self._waiting: deque[object] = deque()

    @property
    def demand(self) -> int:
        """The amount that is taken, plus the number of threads that wait."""
        return self.total - self._free + len(self._waiting)

    def acquire(self, amount: int = 1, seconds: float | None = None) -> bool:
        """False if it was not free within `seconds`."""
        with self._changed:
            if self._waiting or amount > self._free:
                self._waiting.append(ticket := object())
                try:
                    if not self._changed.wait_for(
                        lambda: self._waiting[0] is ticket and amount <= self._free, seconds
                    ):
                        return False
                finally:
                    self._waiting.remove(ticket)
                    self._changed.notify_all()
            self._free -= amount
            return True

    def release(self, amount: int = 1) -> None:
        with self._changed:
            self._free = min(self._free + amount, self.total)
            if self._waiting:
                self._changed.notify_all()
