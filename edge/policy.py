"""From scores to a verdict."""

from dataclasses import dataclass
from typing import Literal, get_args

from edge.description import Description
from edge.result import Category, Scores, Verdict

Strictness = Literal["relaxed", "balanced", "strict"]


@dataclass(frozen=True)
class Policy:
    strictness: Strictness
    explicit_threshold: float
    suggestive_threshold: float
    covert_threshold: float

    @classmethod
    def for_model(
        cls,
        description: Description,
        strictness: Strictness,
        threshold: float | None = None,
        covert_threshold: float = 1.0,
    ) -> "Policy":
        """The model's own thresholds, unless `threshold` replaces the explicit one."""
        if strictness not in get_args(Strictness):
            raise ValueError(f"strictness must be relaxed, balanced or strict, not {strictness!r}")
        if threshold is None:
            threshold = description.explicit_thresholds[strictness]
        if not 0 <= threshold <= 1:
            raise ValueError(f"the threshold must be from 0 to 1, not {threshold}")
        return cls(strictness, threshold, description.suggestive_threshold, covert_threshold)

    def categories(self, scores: Scores) -> list[Category]:
        """All that apply, the gravest first."""
        applies: dict[Category, bool] = {
            "explicit": scores.explicit > self.explicit_threshold,
            "covert": scores.covert is not None and scores.covert > self.covert_threshold,
            "suggestive": scores.suggestive > self.suggestive_threshold,
        }
        return [category for category, yes in applies.items() if yes]

    def decide(self, scores: Scores) -> tuple[Verdict, bool]:
        """The verdict, and whether to cover the picture."""
        if categories := self.categories(scores):
            return categories[0], categories[0] == "explicit" or self.strictness == "strict"
        return "safe", False
