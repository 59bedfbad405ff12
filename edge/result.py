"""What EdgeVeil says about one picture."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

Category = Literal["explicit", "covert", "suggestive"]
Verdict = Literal[Category, "safe"]


@dataclass(frozen=True)
class Scores:
    """Probabilities from 0 to 1. They are facts about a picture, whatever the policy."""

    explicit: float
    suggestive: float
    covert: float | None = None
    """That it looks like hidden-camera or surveillance footage. None if that was not judged."""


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

    @property
    def status(self) -> Literal["ok", "error"]:
        return "error" if self.scores is None else "ok"

    def to_dict(self) -> dict[str, object]:
        """The JSON object of `edge-infer --jsonl` and, without a path, of the server."""
        record: dict[str, object] = {} if self.path is None else {"path": self.path}
        record["status"] = self.status
        if self.scores is None:
            return record | {"error": self.error}
        scores = dict(vars(self.scores))
        record |= {"verdict": self.verdict, "flagged": self.flagged, "scores": scores}
        if self.covert_off:
            record["covert_off"] = self.covert_off
        if self.explanation:
            record["explanation"] = asdict(self.explanation)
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
        scores = Scores(**record["scores"])
        judged = (record["verdict"], record["flagged"], scores)
        return cls(record.get("path"), *judged, None, record.get("covert_off"), explanation)
