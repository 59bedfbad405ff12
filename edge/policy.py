"""From scores to a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from edge.result import Category, Scores, Verdict

Strictness = Literal["relaxed", "balanced", "strict"]

NUDITY_WARNING = "Suggestive pictures pass. That lets nudity through: nude photos score as such."


@dataclass(frozen=True)
class Policy:
    strictness: Strictness
    threshold: float
    """For the nsfw score."""
    covert_threshold: float = 1.0
    flags_suggestive: bool = True
    flags_covert: bool = False

    @classmethod
    def for_model(
        cls,
        thresholds: Mapping[str, float],
        strictness: Strictness,
        threshold: float | None = None,
        covert_threshold: float = 1.0,
        allow_suggestive: bool = False,
        flag_covert: bool = False,
    ) -> "Policy":
        """The model's threshold for the strictness, unless `threshold` replaces it."""
        if strictness not in get_args(Strictness):
            raise ValueError(f"strictness must be relaxed, balanced or strict, not {strictness!r}")
        if threshold is None:
            threshold = thresholds[strictness]
        if not 0 <= threshold <= 1:
            raise ValueError(f"the threshold must be from 0 to 1, not {threshold}")
        strict = strictness == "strict"
        flags = (strict or not allow_suggestive, strict or flag_covert)
        return cls(strictness, threshold, covert_threshold, *flags)

    def categories(self, scores: Scores) -> list[Category]:
        """All that apply. Those that are flagged come first, and the first is the verdict."""
        found: list[Category] = []
        if scores.nsfw > self.threshold:
            found = ["explicit", "suggestive"]
            if scores.suggestive > scores.explicit:
                found.reverse()
            if min(scores.explicit, scores.suggestive) <= self.threshold:
                found.pop()
        if scores.covert is not None and scores.covert > self.covert_threshold:
            found.append("covert")
        return sorted(found, key=self._flags, reverse=True)

    def decide(self, scores: Scores) -> tuple[Verdict, bool]:
        """The verdict, and whether to cover the picture."""
        if categories := self.categories(scores):
            return categories[0], self._flags(categories[0])
        return "safe", False

    def severity(self, scores: Scores) -> tuple[bool, bool, float]:
        """Orders a picture's views, so that a suggestive one never hides an explicit one."""
        verdict, flagged = self.decide(scores)
        return flagged, verdict == "explicit", scores.nsfw

    def _flags(self, category: Category) -> bool:
        if category == "suggestive":
            return self.flags_suggestive
        return category == "explicit" or self.flags_covert
