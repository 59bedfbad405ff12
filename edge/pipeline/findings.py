"""What has been found in one source so far. Its size does not grow with the source's."""

from edge.media.frame import Position, Unread
from edge.pipeline.aggregate import Aggregate, worse
from edge.pipeline.scorer import ScoredView
from edge.pipeline.timeline import Timeline
from edge.policy import Policy
from edge.result import Segment


class Findings:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._animation: tuple[Timeline, str | None] | None = None
        self.worst: Aggregate | None = None
        self.part: str | None = None
        self.segments: tuple[Segment, ...] | None = None
        """These two are of the page or member that decides."""
        self.unread: Unread | None = None
        """The first."""
        self._peak, self._views = 0.0, 0

    @property
    def peak(self) -> float | None:
        """The highest nsfw score, even of a dismissed hit. None if one view was all there was."""
        return None if self._views == 1 and self.segments is None else self._peak

    def note_score(self, found: Aggregate) -> Aggregate:
        self._peak, self._views = max(self._peak, found.scores.nsfw), self._views + 1
        return found

    def add_view(self, view: ScoredView) -> None:
        position = view.place.position
        if self._animation and (not position.span or position.part != self._animation[1]):
            self.finish()
        found = self.note_score(Aggregate.of(view))
        if position.span:
            self._animation = self._animation or (Timeline(self._policy), position.part)
            self._animation[0].add(*position.span, found)
        else:
            self._add(found, position.part, None)

    def add_timeline(self, timeline: Timeline, part: str | None) -> None:
        timeline.finish()
        if timeline.worst:
            self._add(timeline.worst, part, timeline.segments())

    def add_unread(self, cause: str, position: Position) -> None:
        self.unread = self.unread or Unread(cause, position)

    def finish(self) -> None:
        if self._animation:
            self.add_timeline(*self._animation)
        self._animation = None

    def _add(
        self, found: Aggregate, part: str | None, segments: tuple[Segment, ...] | None
    ) -> None:
        before, self.worst = self.worst, worse(self.worst, found, self._policy)
        is_flagged = bool(before and self._policy.decide(before.scores)[1])
        # A covert verdict is not the deciding view's, which has the highest nsfw score.
        is_covert = self._policy.decide(self.worst.scores) == ("covert", True)
        if (not is_flagged) if is_covert else self.worst.deciding is found.deciding:
            self.part, self.segments = part, segments
