"""Sharing the cores among tasks. It knows nothing of pictures, models or verdicts."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from edge.errors import AbandonedError
from edge.parallel import FairSemaphore, drain_before_fork, reset_after_fork

Answer = TypeVar("Answer")

Wanted = Callable[[], bool]
"""Called as the work goes on, which is given up once it returns False."""

Task = Callable[["Core"], Callable[[], Answer]]
"""It decodes, and returns a function that runs the model. Both are called with a core held."""


class _Deferred(BaseException):
    """Not an `Exception`, so that it passes through the handlers around a decoder."""


def _defer() -> None:
    raise _Deferred


class Core:
    """A task's hold on one core. Entering it waits for one."""

    def __init__(
        self,
        cores: FairSemaphore,
        wanted: Wanted,
        before_waiting: Callable[[], None] = lambda: None,
        *,
        shares: bool = False,
    ) -> None:
        self._cores, self._wanted, self._before_waiting = cores, wanted, before_waiting
        self._shares, self._held = shares, False

    def __enter__(self) -> "Core":
        self._cores.acquire()
        self._held = True
        return self

    def __exit__(self, *error: object) -> None:
        if self._held:
            self._held = False
            self._cores.release()

    def is_alone(self, is_long: bool = False) -> bool:
        """Whether no other task is in progress, so that this one may use every core.

        Where short tasks come in a row, a free core is only between two of them.
        """
        return (is_long or not self._shares) and self._cores.demand == 1

    def threads_for_decoder(self) -> int:
        """Those of the free cores too. It has two at least, since the others may soon be free."""
        total = self._cores.total
        return max(total - self._cores.demand + 1, min(total, 2))

    def pause(self) -> None:
        """A long task calls this now and then, so that those that wait get their turn."""
        with self.released():
            pass

    def check_wanted(self) -> None:
        if not self._wanted():
            raise AbandonedError("the verdict was no longer wanted")

    @contextmanager
    def released(self) -> Iterator[None]:
        """For a long wait, such as a large picture's for memory. Others have the core meanwhile."""
        self._before_waiting()
        self.__exit__()
        yield
        self.__enter__()
        self.check_wanted()


class Scheduler:
    """No more tasks compute at once than there are cores, whichever threads they come from."""

    def __init__(self, threads: int) -> None:
        self.cores = FairSemaphore(threads)
        drain_before_fork(self.cores)
        self.after_fork()
        reset_after_fork(self)

    def after_fork(self) -> None:
        # The allocator keeps memory for each thread that has decoded a picture, so there are few.
        self._usual = ThreadPoolExecutor(self.cores.total, "edgeveil")
        self._large = ThreadPoolExecutor(2 * self.cores.total, "edgeveil-large")

    def run(self, task: Task[Answer]) -> Answer:
        """In the caller's thread."""
        with Core(self.cores, lambda: True) as core:
            return task(core)()

    def submit(self, task: Task[Answer], wanted: Wanted = lambda: True) -> Future[Answer]:
        """In a worker thread.

        A task that would wait with its core released is begun again in a second queue, so that it
        holds up none of the tasks behind it.
        """
        future: Future[Answer] = Future()
        self._usual.submit(self._attempt, task, wanted, future, _defer)
        return future

    def _attempt(
        self,
        task: Task[Answer],
        wanted: Wanted,
        future: Future[Answer],
        before_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        try:
            with Core(self.cores, wanted, before_waiting) as core:
                answer = task(core)()
            future.set_result(answer)
        except _Deferred:
            self._large.submit(self._attempt, task, wanted, future)
        except Exception as error:
            future.set_exception(error)
