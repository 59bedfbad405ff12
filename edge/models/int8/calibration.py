"""What the quantiser needs to know about a float graph's activations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.errors import ModelError

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Calibration:
    """By tensor name: the range to cover, and each channel's mean and what to add to its bias."""

    ranges: dict[str, tuple[float, float]]
    means: dict[str, NDArray[np.float32]]
    offsets: dict[str, NDArray[np.float32]]

    def save(self, path: Path) -> None:
        names = list(self.ranges)
        np.savez_compressed(
            path,
            format_version=_FORMAT_VERSION,
            names=names,
            ranges=[self.ranges[name] for name in names],
            channels=[len(self.means[name]) for name in names],
            means=np.concatenate([self.means[name] for name in names]),
            offsets=np.concatenate([self.offsets[name] for name in names]),
        )

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        with np.load(path, allow_pickle=False) as stored:
            if stored["format_version"] != _FORMAT_VERSION:
                raise ModelError(f"{path} has format version {stored['format_version']}")
            names = stored["names"].tolist()
            ranges = [(low, high) for low, high in stored["ranges"].tolist()]
            ends = np.cumsum(stored["channels"])[:-1]
            means, offsets = (
                dict(zip(names, np.split(stored[key], ends), strict=True))
                for key in ("means", "offsets")
            )
        return cls(dict(zip(names, ranges, strict=True)), means, offsets)
