"""The input shapes that a plan takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from edge.models.description import Size


class Shape(NamedTuple):
    batch: int
    height: int
    width: int

    @property
    def size(self) -> Size:
        return Size(self.height, self.width)

    def __str__(self) -> str:
        return "x".join(map(str, self))


@dataclass(frozen=True)
class Profile:
    """An optimisation profile: any shape from `min` to `max` runs, and `opt` is tuned for."""

    min: Shape
    opt: Shape
    max: Shape

    def __post_init__(self) -> None:
        if not all(1 <= a <= b <= c for a, b, c in zip(self.min, self.opt, self.max, strict=True)):
            raise ValueError(
                f"min {self.min}, opt {self.opt} and max {self.max} must be at least 1, "
                "and in rising order in each dimension"
            )

    def nearest(self, shape: Shape) -> Shape:
        return Shape(*map(min, map(max, shape, self.min), self.max))

    def nearest_size(self, size: Size) -> Size:
        return self.nearest(Shape(1, *size)).size

    def takes(self, size: Size) -> bool:
        return self.nearest_size(size) == size

    @property
    def batches(self) -> list[int]:
        """A batch is padded to one of these, since each shape needs a context and a slow start."""
        powers = (1 << power for power in range(self.max.batch.bit_length()))
        return sorted({self.max.batch, *(max(batch, self.min.batch) for batch in powers)})


def profile_for(size: Size, profiles: Sequence[Profile]) -> int:
    """The index of the narrowest profile that takes the size, or else of the first.

    The batch size is ignored, so that a picture runs on the same kernels in any batch.
    """
    return max((index for index, profile in enumerate(profiles) if profile.takes(size)), default=0)
