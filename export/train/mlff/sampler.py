"""Hard negative sampling: section 2.2 of the paper."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

# The paper gives no proportions. Half of a batch is positive, and in the other half a hard
# negative is this many times as likely as another. A fixed share would let a few pictures,
# mislabelled ones perhaps, fill every batch.
HARD_WEIGHT = 4

_SETS = ("positives", "negatives", "hard")


class HardNegativeSampler:
    """Draws each batch from S_pos, S_neg and S_hard_neg."""

    def __init__(self, positives: Indices, negatives: Indices, seed: int) -> None:
        self._seed, self._shuffles = seed, 0
        self.sets = dict(zip(_SETS, (positives, negatives, negatives[:0]), strict=True))
        # What is left of each set since it was last shuffled.
        self._waiting = {name: members[:0] for name, members in self.sets.items()}

    def add_hard(self, misclassified: Indices) -> None:
        """Moves negatives to the hard set, where they stay."""
        new = np.intersect1d(self.sets["negatives"], misclassified)
        for sets in (self.sets, self._waiting):
            sets["negatives"] = sets["negatives"][~np.isin(sets["negatives"], new)]
        self.sets["hard"] = np.union1d(self.sets["hard"], new)
        if len(new):
            self._waiting["hard"] = self._shuffled(np.concatenate([self._waiting["hard"], new]))

    def batch(self, size: int) -> Indices:
        """`size` is 4 or more, so that each set that has members has a place."""
        positives, places = size // 2, size - size // 2
        hard, others = HARD_WEIGHT * len(self.sets["hard"]), len(self.sets["negatives"])
        count = round(places * hard / (hard + others))
        count = min(max(count, bool(hard)), places - bool(others))
        counts = zip(_SETS, (positives, places - count, count), strict=True)
        return np.concatenate([self._take(name, number) for name, number in counts])

    def state(self) -> dict[str, Indices]:
        waiting = {f"{name}.waiting": indices for name, indices in self._waiting.items()}
        return self.sets | waiting | {"shuffles": np.array([self._shuffles], np.int64)}

    def restore(self, state: Mapping[str, Indices]) -> None:
        self.sets = {name: state[name] for name in _SETS}
        self._waiting = {name: state[f"{name}.waiting"] for name in _SETS}
        self._shuffles = int(state["shuffles"][0])

    def _take(self, name: str, count: int) -> Indices:
        waiting = self._waiting[name]
        while len(waiting) < count:
            waiting = np.concatenate([waiting, self._shuffled(self.sets[name])])
        self._waiting[name] = waiting[count:]
        return waiting[:count]

    def _shuffled(self, members: Indices) -> Indices:
        self._shuffles += 1
        return np.random.default_rng([self._seed, self._shuffles]).permutation(members)
