"""The fidelity gate: does a faster path still score borderline pictures as the float model does?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

BORDERLINE = 0.2
MIN_PICTURES = 50
MAX_SIGNED_DRIFT = 0.02
MAX_ABSOLUTE_DRIFT = 0.05


@dataclass(frozen=True)
class Fidelity:
    pictures: int
    signed_drift: float
    absolute_drift: float
    detections: int
    lost: int
    gained: int

    @property
    def outcome(self) -> Literal["passed", "failed", "not checked"]:
        if self.pictures < MIN_PICTURES:
            return "not checked"
        close = abs(self.signed_drift) <= MAX_SIGNED_DRIFT
        return "passed" if close and self.absolute_drift <= MAX_ABSOLUTE_DRIFT else "failed"

    def __str__(self) -> str:
        if self.outcome == "not checked":
            return (
                f"not checked: it needs {MIN_PICTURES} pictures that score above {BORDERLINE}, "
                f"and has {self.pictures}"
            )
        return (
            f"{self.outcome}: over {self.pictures} borderline pictures, signed drift "
            f"{self.signed_drift:+.3f} (limit {MAX_SIGNED_DRIFT}), absolute drift "
            f"{self.absolute_drift:.3f} (limit {MAX_ABSOLUTE_DRIFT}), {self.lost} of "
            f"{self.detections} detections lost, {self.gained} gained"
        )


def measure_fidelity(
    reference: Sequence[float], candidate: Sequence[float], threshold: float = 0.5
) -> Fidelity:
    """Compare two paths' nsfw scores for the same pictures, where the first is borderline."""
    pairs = np.array(list(zip(reference, candidate, strict=True))).reshape(-1, 2)
    before, after = pairs[pairs[:, 0] > BORDERLINE].T
    count = len(before)
    return Fidelity(
        pictures=count,
        signed_drift=float((after - before).sum() / max(count, 1)),
        absolute_drift=float(np.abs(after - before).sum() / max(count, 1)),
        detections=int((before > threshold).sum()),
        lost=int(((before > threshold) & (after <= threshold)).sum()),
        gained=int(((before <= threshold) & (after > threshold)).sum()),
    )
