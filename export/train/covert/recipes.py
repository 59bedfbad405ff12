"""Which descriptors a model may use, and the penalty on each for its time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from edge.covert import attributes, levels
from edge.covert.features import FEATURES, sift
from edge.covert.measures import MEASURES

# On one core, by `benchmarks.covert`. They are fixed here so that training is repeatable.
_MILLISECONDS = {
    "bof": 20.0,
    "c-g": 1.7,
    "c-m": 0.3,
    "e-hist": 1.1,
    "g-hist": 0.1,
    "glcm": 0.2,
    "hue": 0.2,
    "lbp": 0.5,
    "phog": 0.9,
    "spg": 0.9,
    "blur and noise": 0.5,
    "capture distance": 0.2,
    "face presence": 18.0,
}
_TOO_SLOW = 2.0
_MILLISECONDS_PER_VALUE = 5e-5  # For its distances to the landmarks.
_PRICE_PER_MILLISECOND = 4.0


@dataclass(frozen=True)
class Recipe:
    name: Literal["fast", "paper"] = "fast"
    cnn: bool = True

    @property
    def priced(self) -> bool:
        return self.name == "fast"

    @property
    def hand_made(self) -> list[str]:
        """The features and measures to compute for training."""
        names = [sift.NAME, *FEATURES, *MEASURES]
        return [name for name in names if not self.priced or _MILLISECONDS[name] < _TOO_SLOW]

    def kernels_among(self, names: Iterable[str]) -> list[str]:
        features = [name for name in self.hand_made if name not in MEASURES]
        return features + [name for name in names if self.cnn and name.startswith(levels.PREFIX)]

    def price(self, kernel: str, size: int) -> float:
        """The factor on a kernel's sigma in equation 2, which grows with the time that it takes."""
        if not self.priced:
            return 1.0
        parts = MEASURES.keys() & self.hand_made if kernel == attributes.KERNEL else [kernel]
        # The levels cost nothing to compute.
        time = sum(_MILLISECONDS.get(name, 0) for name in parts) + size * _MILLISECONDS_PER_VALUE
        return 1 + _PRICE_PER_MILLISECOND * time
