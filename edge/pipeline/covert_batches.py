"""Covert scores for whichever views wait together, as those do that wait for a GPU.

The kernels take far less time for each view in a batch, and most of it without Python's lock.
"""

import threading
from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from edge.backends import Outputs, Pending
from edge.parallel import reset_after_fork

if TYPE_CHECKING:
    from edge.covert.model import Descriptors
    from edge.covert.scorer import CovertScore, CovertScorer

_MOST_VIEWS = 32


class _Request:
    def __init__(self, described: list["Descriptors"], running: Pending[Outputs]) -> None:
        self.described, self.running = described, running
        self.answer: list[CovertScore] | BaseException | None = None
        self.unanswered = threading.Lock()
        self.unanswered.acquire()


class CovertBatches:
    """It has no thread. A batch is scored by the thread that needs it first."""

    def __init__(self, scorer: "CovertScorer") -> None:
        self._scorer = scorer
        self.after_fork()
        reset_after_fork(self)

    def after_fork(self) -> None:
        self._waiting: deque[_Request] = deque()
        self._lock = threading.Lock()

    def start(
        self, described: list["Descriptors"], running: Pending[Outputs]
    ) -> Pending[list["CovertScore"]]:
        self._waiting.append(request := _Request(described, running))

        def wait() -> list["CovertScore"]:
            while request in self._waiting.copy():
                self._score_oldest()
            with request.unanswered:
                if isinstance(request.answer, BaseException):
                    raise request.answer
                return request.answer or []

        return wait

    def _score_oldest(self) -> None:
        batch: list[_Request] = []
        with self._lock:
            views = 0
            while self._waiting:
                views += len(self._waiting[0].described)
                if batch and views > _MOST_VIEWS:
                    break
                batch.append(self._waiting.popleft())
        try:
            if batch:
                self._score(batch)
        except BaseException as error:  # The network's failure is that of all in the batch.
            for request in batch:
                request.answer = error
            if not isinstance(error, Exception):
                raise
        finally:
            for request in batch:
                request.unanswered.release()

    def _score(self, batch: list[_Request]) -> None:
        levels = np.concatenate([request.running().levels for request in batch])
        scores = iter(self._scorer.score([one for r in batch for one in r.described], levels))
        for request in batch:
            request.answer = [next(scores) for _ in request.described]
