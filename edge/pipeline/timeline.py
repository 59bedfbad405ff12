"""From the scores of frames that follow one another to segments."""

from dataclasses import dataclass

from edge.pipeline.aggregate import Aggregate, worse
from edge.policy import Policy
from edge.result import Segment

JOIN_SECONDS = 0.5
"""Hits closer together than this are one segment."""
MOST_SEGMENTS = 1_000
# A hit that is this share of the way from the threshold to 1 is called, however brief it is.
_SURE = 0.6
_FAR = 0.4


@dataclass
class Run:
    """Hits that are close together."""

    start: float
    end: float
    worst: Aggregate
    seconds: float = 0
    is_called: bool = False


class Timeline:
    """A run is called once its hits last `least_seconds`. Otherwise it is dismissed at its end."""

    def __init__(self, policy: Policy, least_seconds: float = 0) -> None:
        self._policy, self._least_seconds = policy, least_seconds
        self._called: list[Run] = []
        self._end = 0.0
        self.run: Run | None = None
        """The one that is open."""
        self.worst: Aggregate | None = None
        """Of all that is over and was not dismissed."""

    def is_hit(self, found: Aggregate) -> bool:
        return self._policy.decide(found.scores)[1]

    def is_far_from_a_hit(self, found: Aggregate) -> bool:
        return found.scores.nsfw < _FAR * self._policy.threshold and not self.is_hit(found)

    def add(self, start: float, end: float, found: Aggregate) -> Run | None:
        """In order of `start`. Gives the called run that this has ended, if any."""
        is_hit, run, ended = self.is_hit(found), self.run, None
        self._end = max(self._end, end)
        if run and (start if is_hit else end) - run.end >= JOIN_SECONDS:
            ended, run = self._close(), None
        if not is_hit:
            self.worst = worse(self.worst, found, self._policy)
            return ended
        run = self.run = run or Run(start, start, found)
        run.seconds += max(end - max(start, run.end), 0)
        run.end, run.worst = max(run.end, end), worse(run.worst, found, self._policy)
        threshold = self._policy.threshold
        is_sure = found.scores.nsfw >= threshold + _SURE * (1 - threshold)
        run.is_called |= is_sure or run.seconds >= self._least_seconds
        return ended

    def finish(self) -> Run | None:
        """A hit that is half of all there was is called, and so is one that is cut off."""
        if self.run and (self.run.end >= self._end or 2 * self.run.seconds >= self._end):
            self.run.is_called = True
        return self._close()

    def segments(self) -> tuple[Segment, ...]:
        return tuple(map(self.segment_of, self._called))

    def segment_of(self, run: Run, is_open: bool = False) -> Segment:
        scores = run.worst.scores
        verdict = self._policy.categories(scores)[0]
        score = scores.covert if verdict == "covert" else scores.nsfw
        return Segment(
            round(run.start, 3), None if is_open else round(run.end, 3), verdict, score or 0
        )

    def _close(self) -> Run | None:
        run, self.run = self.run, None
        if not (run and run.is_called):
            return None
        self.worst = worse(self.worst, run.worst, self._policy)
        if len(self._called) < MOST_SEGMENTS:
            self._called.append(run)
        else:
            last = self._called[-1]
            self._called[-1] = Run(last.start, run.end, worse(last.worst, run.worst, self._policy))
        return run
