"""What EdgeVeil says about one file, or about a moment of a live stream."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, NamedTuple

Category = Literal["explicit", "suggestive", "covert"]
Verdict = Literal[Category, "safe"]
DecidedBy = Literal["model", "second_opinion", "correction"]
Status = Literal["ok", "error", "skipped"]
Event = Literal["start", "end", "lost", "resumed"]


class Outcome(NamedTuple):
    verdict: Verdict | None
    flagged: bool
    status: Status
    """An error has a verdict only if what could be read was flagged."""


Outcomes = Counter[Outcome]

DECIMALS = 6
RECORD_VERSION = 2
"""Of a scan's records. One without a version has no provenance, and is version 1."""


@dataclass(frozen=True)
class Scores:
    """Probabilities from 0 to 1. They are facts about a picture, whatever the policy."""

    nsfw: float = field(init=False)
    """`explicit` plus `suggestive`. The threshold applies to this."""
    explicit: float
    suggestive: float
    """With the default model, nude photos that are not pornography score here."""
    covert: float | None = None
    """That it looks like hidden-camera or surveillance footage. None if that was not judged."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "nsfw", round(min(self.explicit + self.suggestive, 1.0), DECIMALS))


SCORE_NAMES = tuple(one.name for one in fields(Scores))


@dataclass(frozen=True)
class AttributeShare:
    value: float
    share: float
    """How far the log-odds would fall if this one value were average."""


@dataclass(frozen=True)
class Explanation:
    """The covert score's log-odds are `base` plus the kernels' shares."""

    base: float
    kernels: dict[str, float]
    attributes: dict[str, AttributeShare]


@dataclass(frozen=True)
class Segment:
    """A flagged stretch of a video or an animation, in seconds."""

    start: float
    end: float | None
    """None while a live stream is still in it."""
    verdict: Category
    score: float
    """Its highest `nsfw`, or `covert` if that is the verdict."""


@dataclass(frozen=True)
class Provenance:
    """What a scan's record was made from."""

    model: str
    """An id of the models and of the version of EdgeVeil."""
    sha256: str
    stat: str
    """The file's size, times, inode and device, which spare hashing it again."""
    policy: Mapping[str, Any] | None = field(default=None, hash=False)
    """As `Policy.facts` gives it."""
    peak: float | None = None
    """The highest nsfw score of any view, if there were several."""
    network: str | None = None
    """The one that made the fingerprint, if one was asked for."""


@dataclass(frozen=True)
class Result:
    """A verdict with its scores, or an error, which is `flagged`, or neither for a skipped file.

    It has both if a file was read only in part, and that part was flagged.
    """

    path: str | None = None
    verdict: Verdict | None = None
    flagged: bool = True
    scores: Scores | None = None
    error: str | None = None
    covert_off: str | None = None
    """Why `scores.covert` is None."""
    explanation: Explanation | None = None
    classes: Mapping[str, float] | None = field(default=None, hash=False)
    """The probability of each of the model's own classes."""
    provenance: Provenance | None = None
    """Only in a scan."""
    fingerprint: str | None = None
    """Of a picture's first view, if it was asked for and has enough detail."""
    decided_by: DecidedBy | None = None
    region: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom in the upright picture, if a part of it gave the scores."""
    second_opinion_off: str | None = None
    """Why a model that should have a second opinion ran without one."""
    part: str | None = None
    """The page or member that gave the scores, or else the error."""
    time: float | None = None
    """When the frame that gave the scores is shown, in seconds."""
    segments: tuple[Segment, ...] | None = None
    """Of a video or an animation."""
    event: Event | None = None
    """Only from a live stream."""
    since: str | None = None
    """When the resumed scan began that first found the file as it is, in UTC."""

    @property
    def status(self) -> Status:
        if self.error is None and self.scores:
            return "ok"
        return "error" if self.flagged else "skipped"

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.verdict, self.flagged, self.status)

    def to_dict(self) -> dict[str, object]:
        """The JSON object of `edge-infer --jsonl` and, without a path, of the server."""
        record: dict[str, object] = {} if self.path is None else {"path": self.path}
        record["status"] = self.status
        record |= self._verdict(self.scores) if self.scores else {"flagged": self.flagged}
        for name in ("error", "event", "part", "time", "since"):
            if (value := getattr(self, name)) is not None:
                record[name] = value
        if self.segments is not None:
            record["segments"] = [asdict(segment) for segment in self.segments]
        if self.provenance:
            facts = {name: one for name, one in vars(self.provenance).items() if one is not None}
            record |= {"format_version": RECORD_VERSION, "provenance": facts}
            if self.fingerprint:
                record["fingerprint"] = self.fingerprint
        return record

    def _verdict(self, own: Scores) -> dict[str, object]:
        scores = {name: getattr(own, name) for name in SCORE_NAMES}
        record: dict[str, object] = {"verdict": self.verdict, "flagged": self.flagged}
        record |= {"decided_by": self.decided_by, "scores": scores}
        if self.classes:
            record["classes"] = dict(self.classes)
        if self.region:
            record["region"] = list(self.region)
        if self.second_opinion_off:
            record["second_opinion_off"] = self.second_opinion_off
        if self.covert_off:
            record["covert_off"] = self.covert_off
        if self.explanation:
            record["explanation"] = asdict(self.explanation)
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Result":
        """The reverse of `to_dict`."""
        if record["status"] == "skipped":
            return cls(record.get("path"), flagged=False)
        error = record["error"] if record["status"] == "error" else None
        if error is not None and "scores" not in record:
            return cls(
                record.get("path"), error=error, part=record.get("part"), since=record.get("since")
            )
        explanation = None
        if parts := record.get("explanation"):
            shares = {name: AttributeShare(**one) for name, one in parts["attributes"].items()}
            explanation = Explanation(parts["base"], parts["kernels"], shares)
        scores = record["scores"]
        return cls(
            record.get("path"),
            record["verdict"],
            record["flagged"],
            Scores(scores["explicit"], scores["suggestive"], scores["covert"]),
            error,
            covert_off=record.get("covert_off"),
            explanation=explanation,
            classes=record.get("classes"),
            provenance=Provenance(**record["provenance"]) if "provenance" in record else None,
            decided_by=record.get("decided_by", "model"),
            region=tuple(record["region"]) if "region" in record else None,
            second_opinion_off=record.get("second_opinion_off"),
            part=record.get("part"),
            time=record.get("time"),
            segments=(
                tuple(Segment(**one) for one in record["segments"])
                if "segments" in record
                else None
            ),
            event=record.get("event"),
            since=record.get("since"),
            fingerprint=record.get("fingerprint"),
        )
