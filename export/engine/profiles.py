"""From `--min`, `--opt` and `--max` to a plan's optimisation profiles."""

import re
from collections.abc import Callable

from edge.backends.tensorrt import Profile, Shape
from edge.models import MIN_SIDE, Description, Size
from edge.pipeline import THUMBNAIL_SIDE

_BATCH, _SECOND_BATCH = 8, 2
# TensorRT counts a tensor's values in 31 bits, and the widest map has 36 for each pixel.
_MAX_PIXELS = 50_000_000
_MAX_BATCH = 1024


def parse_shape(option: str, text: str | None) -> Shape | None:
    if text is None:
        return None
    parts = re.split(r"[x\N{MULTIPLICATION SIGN},]", text.lower())
    if len(parts) != 3 or not all(re.fullmatch(r"[0-9]{1,9}", part.strip()) for part in parts):
        raise ValueError(f"{option} must be batch x height x width, as in 8x224x224, not {text!r}")
    shape = Shape(*map(int, parts))
    if not 1 <= shape.batch <= _MAX_BATCH or min(shape.size) < MIN_SIDE:
        raise ValueError(
            f"{option} {shape} needs a batch of 1 to {_MAX_BATCH}, and sides of at least {MIN_SIDE}"
        )
    return shape


def choose_profiles(
    description: Description, low: Shape | None, opt: Shape | None, high: Shape | None
) -> tuple[Profile, ...]:
    """The range asked for, and then narrower ones for the sizes that EdgeVeil itself runs.

    A wide profile is slow throughout. It comes first because `trtexec` runs the first.
    """
    sizes = description.sizes
    given = [shape for shape in (low, opt, high) if shape]
    side = max(map(max, sizes))
    if all(shape.batch <= _BATCH for shape in given):  # Or the two together would need gigabytes.
        side = max(side, 2 * min(description.height, description.width))
    low = low or _each(min, Shape(1, MIN_SIDE, MIN_SIDE), *given)
    high = high or _each(max, Shape(_BATCH, side, side), *given)
    if high.batch * high.height * high.width > _MAX_PIXELS:
        raise ValueError(f"{high} has more than {_MAX_PIXELS:,} pixels; give a smaller --max")
    whole = Profile(low, opt or _each(min, _each(max, Shape(1, *sizes[0]), low), high), high)

    def around(sizes: list[Size]) -> Profile:
        shapes = [Shape(whole.opt.batch, *size) for size in sizes]
        least, most = _each(min, *shapes), _each(max, *shapes)
        return Profile(Shape(low.batch, *least.size), shapes[0], Shape(high.batch, *most.size))

    profiles = [whole, around([whole.nearest_size(size) for size in sizes])]
    # A resized thumbnail would give fingerprints that match no stored correction.
    if not whole.takes(thumbnail := Size(THUMBNAIL_SIDE, THUMBNAIL_SIDE)):
        profiles.append(around([thumbnail]))
    return tuple(dict.fromkeys(profiles))


def second_profile(description: Description) -> Profile:
    """A second opinion runs only at its own sizes, and few pictures need it at once."""
    shapes = [Shape(1, *size) for size in description.sizes]
    return Profile(
        _each(min, *shapes), shapes[0], _each(max, *shapes)._replace(batch=_SECOND_BATCH)
    )


def _each(choose: Callable[[tuple[int, ...]], int], *shapes: Shape) -> Shape:
    return Shape(*map(choose, zip(*shapes, strict=True)))
