"""One budget for all the decoded pixels in a process, whatever the number of cores."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext

from edge.parallel import FairSemaphore

BUDGET_BYTES = 1 << 30
# Large pictures together leave the rest to small ones. One that needs more runs as the only large.
LARGE_SHARE_BYTES = 768 << 20
# A picture is large if it is over either of these. The second also counts a JPEG that takes little
# memory but much time.
LARGE_BYTES, LARGE_PIXELS = 128 << 20, 40_000_000

_budget = FairSemaphore(BUDGET_BYTES)
_large_share = FairSemaphore(LARGE_SHARE_BYTES)


class Reservation:
    """One picture's part of the budget.

    It may have to wait long for it, and does so inside `while_waiting`.
    """

    def __init__(
        self, while_waiting: Callable[[], AbstractContextManager[object]] = nullcontext
    ) -> None:
        self._while_waiting = while_waiting
        self._held, self._releases = 0, ExitStack()

    def reserve(self, amount: int, pixels: int = 0) -> None:
        """Wait until `amount` bytes in all may be used, to decode that many `pixels`."""
        amount = min(amount, _large_share.total)
        if amount <= self._held:
            return
        self.close()  # Two pictures that each kept a part while waiting could deadlock.
        if amount > LARGE_BYTES or pixels > LARGE_PIXELS:
            with self._while_waiting():
                self._take(_large_share, amount)
                self._take(_budget, amount)
                self._releases.callback(_return_freed_memory)
        elif _budget.acquire(amount, seconds=0):
            self._releases.callback(_budget.release, amount)
        else:
            with self._while_waiting():  # Whatever has the memory may be waiting for the core.
                self._take(_budget, amount)
        self._held = amount

    def close(self) -> None:
        self._held = 0
        self._releases.close()

    def _take(self, semaphore: FairSemaphore, amount: int) -> None:
        semaphore.acquire(amount)
        self._releases.callback(semaphore.release, amount)


def _return_freed_memory() -> None:
    """glibc would keep it for the thread that freed it, so each core would still cost a picture."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
