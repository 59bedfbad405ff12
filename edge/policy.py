"""From scores to a verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from edge.options import Options, Strictness
from edge.result import Category, Scores, Verdict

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
    def of(
        cls, options: Options, thresholds: Mapping[str, float], covert_threshold: float = 1.0
    ) -> "Policy":
        """`thresholds` are the model's own, by strictness."""
        strictness, strict = options.strictness, options.strictness == "strict"
        return cls(
            strictness,
            thresholds[strictness] if options.threshold is None else options.threshold,
            covert_threshold,
            flags_suggestive=strict or not options.allow_suggestive,
            flags_covert=strict or options.flag_covert,
        )

    @cached_property
    def facts(self) -> Mapping[str, Any]:
        """What verdicts depend on, for a scan's records."""
        names = ("threshold", "covert_threshold", "flags_suggestive", "flags_covert")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> "Policy":
        return cls("balanced", **facts)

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

    def lowest_passing_threshold(self, scores: Scores) -> float:
        """With this policy's other choices. It is infinite if no threshold lets them pass."""
        if self.flags_covert and (scores.covert or 0) > self.covert_threshold:
            return math.inf
        is_allowed = not self.flags_suggestive and scores.suggestive > scores.explicit
        return scores.explicit if is_allowed else scores.nsfw

    def severity(self, scores: Scores) -> tuple[bool, bool, float]:
        """Orders a picture's views, so that a suggestive one never hides an explicit one."""
        verdict, flagged = self.decide(scores)
        return flagged, verdict == "explicit", scores.nsfw

    def _flags(self, category: Category) -> bool:
        if category == "suggestive":
            return self.flags_suggestive
        return category == "explicit" or self.flags_covert
