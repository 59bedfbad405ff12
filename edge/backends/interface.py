"""The one interface behind which a model runs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from edge.models.description import Base, Description

Answer = TypeVar("Answer")
Pending = Callable[[], Answer]
"""Work that has been started. Calling it waits for the answer."""

LevelReader = Callable[[NDArray[np.uint8]], Pending[NDArray[np.float32]]]
"""From (H, W, 3) pixels to the start of their row of `Outputs.levels`."""


class Outputs(NamedTuple):
    probabilities: NDArray[np.float32]
    """(N, labels)"""
    levels: NDArray[np.float32]
    """(N, pooled features), laid out as `Description.levels` says."""

    @classmethod
    def joined(cls, parts: Iterable[Sequence[NDArray[np.float32]]]) -> "Outputs":
        """The rows of several runs, in order."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Backend(Protocol):
    name: str
    description: Description
    content: bytes
    """The model's or the plan's file."""

    def start(self, pixels: NDArray[np.uint8], *, alone: bool = False) -> Pending[Outputs]:
        """Run (N, H, W, 3) pixels. Any number of threads may call this at once.

        It returns once the caller's core is free: after a CPU's work, but before a GPU's.
        `alone` says that no other picture is in progress, so this one may have every core.
        """

    def warm_up(self) -> None:
        """Run each input size once, since a first run is slow."""

    def first_levels(self, count: int, side: int) -> LevelReader:
        """The network as far as its first `count` levels, for small square pictures."""

    def weights_digest(self) -> str:
        """The SHA-256 of the float weights that the model was made from."""


def base_of(backend: Backend) -> Base:
    """The model whose levels it gives, which is itself unless only heads were added to another."""
    return backend.description.base or Base(backend.description.name, backend.weights_digest())
