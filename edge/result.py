"""What EdgeVeil says about one picture."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

Category = Literal["explicit", "suggestive", "covert"]
Verdict = Literal[Category, "safe"]
DecidedBy = Literal["model", "second_opinion"]
Outcomes = Counter[tuple[Verdict | None, bool]]
"""How many results have each verdict, flagged and not. An error has no verdict."""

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
class Provenance:
    """What a scan's record was made from."""

    model: str
    """An id of the models and of the version of EdgeVeil."""
    sha256: str
    stat: str
    """The file's size, times and inode, which spare hashing it again. It may be empty."""


@dataclass(frozen=True)
class Result:
    """A verdict with its scores, or an error. An error is `flagged`: nothing was judged."""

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
    """Of the first view, if it was asked for and the picture has enough detail."""
    decided_by: DecidedBy | None = None
    region: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom in the upright picture, if a part of it gave the scores."""
    second_opinion_off: str | None = None
    """Why a model that should have a second opinion ran without one."""

    @property
    def status(self) -> Literal["ok", "error"]:
        return "error" if self.scores is None else "ok"

    def to_dict(self) -> dict[str, object]:
        """The JSON object of `edge-infer --jsonl` and, without a path, of the server."""
        record: dict[str, object] = {} if self.path is None else {"path": self.path}
        record["status"] = self.status
        if self.scores is None:
            return record | {"flagged": True, "error": self.error}
        scores = {name: getattr(self.scores, name) for name in SCORE_NAMES}
        record |= {"verdict": self.verdict, "flagged": self.flagged}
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
        if self.provenance:
            record |= {"format_version": RECORD_VERSION, "provenance": dict(vars(self.provenance))}
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Result":
        """The reverse of `to_dict`."""
        if record["status"] == "error":
            return cls(record.get("path"), error=record["error"])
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
            covert_off=record.get("covert_off"),
            explanation=explanation,
            classes=record.get("classes"),
            provenance=Provenance(**record["provenance"]) if "provenance" in record else None,
            decided_by=record.get("decided_by", "model"),
            region=tuple(record["region"]) if "region" in record else None,
            second_opinion_off=record.get("second_opinion_off"),
        )
