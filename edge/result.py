"""What EdgeVeil says about one picture."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["explicit", "suggestive", "safe"]


@dataclass(frozen=True)
class Scores:
    """Probabilities from 0 to 1. They are facts about a picture, whatever the policy."""

    explicit: float
    suggestive: float


@dataclass(frozen=True)
class Result:
    """A verdict with its scores, or an error. An error is `flagged`: nothing was judged."""

    path: str | None = None
    verdict: Verdict | None = None
    flagged: bool = True
    scores: Scores | None = None
    error: str | None = None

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
        return record | {"verdict": self.verdict, "flagged": self.flagged, "scores": scores}
