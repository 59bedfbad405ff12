"""What a model says about itself. It travels as JSON in the ONNX file's metadata."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from edge.errors import ModelError

METADATA_KEY = "edgeveil"
FORMAT_VERSION = 2
# The float weights' digest cannot be computed from rounded ones, so FP16 and INT8 files store it.
DIGEST_KEY = "edgeveil.weights"

INPUT = "pixels"
OUTPUTS = ("probabilities", "levels")
BINS = 5


# Width over height. Stored models were trained on the sizes that these give, so other ratios or
# another rounding need a resize rule of their own.
_ASPECT_RATIOS = (1, 4 / 3, 3 / 4, 16 / 9, 9 / 16)
_STRIDE = 32
MIN_SIDE = 64


class Size(NamedTuple):
    height: int
    width: int


@dataclass(frozen=True)
class Level:
    """One pooled level. It takes `BINS` x `channels` places in the `levels` output."""

    number: int
    channels: int


@dataclass(frozen=True)
class Base:
    """The model that another was made from, by its name and its `weights_digest`."""

    name: str
    weights: str


@dataclass(frozen=True)
class Description:
    """The facts needed to feed a model and to read its outputs. See docs/formats.md."""

    name: str
    precision: str
    labels: tuple[str, ...]
    explicit_labels: tuple[str, ...]
    suggestive_labels: tuple[str, ...]
    height: int
    width: int
    resize: str
    levels: tuple[Level, ...]
    thresholds: Mapping[str, float]
    """For the nsfw score, by strictness."""
    origin: str
    licence: str
    base: Base | None = None
    """Given if it has that model's backbone unchanged, and so gives the same levels."""
    takes_second_opinion: bool = False
    """Whether it has the default model's task, so that the default second opinion applies."""

    def __post_init__(self) -> None:
        scored = {*self.explicit_labels, *self.suggestive_labels}
        if not self.explicit_labels or not scored <= set(self.labels):
            raise ValueError("the explicit and suggestive labels must be among its labels")
        if self.resize not in ("squash-bilinear", "squash-bicubic", "aspect-bilinear"):
            raise ValueError(f"unknown resize rule {self.resize!r}")
        if set(self.thresholds) != {"relaxed", "balanced", "strict"}:
            raise ValueError("it needs a threshold for each strictness")
        thresholds = self.thresholds.values()
        if not all(isinstance(value, int | float) and 0 <= value <= 1 for value in thresholds):
            raise ValueError("its thresholds must be numbers from 0 to 1")
        if not all(type(side) is int and side > 0 for side in (self.height, self.width)):
            raise ValueError("its height and width must be whole numbers above 0")

    @cached_property
    def sizes(self) -> tuple[Size, ...]:
        """The few sizes that pictures are brought to, all of about the same area."""
        if self.resize.startswith("squash"):
            return (Size(self.height, self.width),)

        def side(ratio: float) -> int:
            length = math.sqrt(self.height * self.width * ratio)
            return max(MIN_SIDE, round(length / _STRIDE) * _STRIDE)

        return tuple(dict.fromkeys(Size(side(1 / ratio), side(ratio)) for ratio in _ASPECT_RATIOS))

    def size_for(self, height: float, width: float) -> Size:
        """The size that distorts a picture least."""
        return min(self.sizes, key=lambda s: abs(math.log(s.width * height / (s.height * width))))

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "Description":
        if METADATA_KEY not in metadata:
            raise ModelError("it has no EdgeVeil description; make it with `edge-export onnx`")
        try:
            fields = json.loads(metadata[METADATA_KEY])
            version = fields.pop("format_version")
            if version == 1:
                fields = _from_version_1(**fields)
            elif version != FORMAT_VERSION:
                raise ModelError(f"it has format version {version}; upgrade EdgeVeil to use it")
            fields["levels"] = [Level(**level) for level in fields["levels"]]
            fields["base"] = Base(**fields["base"]) if fields.get("base") else None
            fields |= {key: tuple(value) for key, value in fields.items() if type(value) is list}
            return cls(**fields)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"its description is damaged ({error})") from error


def _from_version_1(
    explicit_thresholds: dict[str, float], suggestive_threshold: float, **fields: object
) -> dict[str, Any]:
    """Each level still flags every picture that it flagged with a threshold for each score."""
    thresholds = dict(explicit_thresholds)
    if fields["suggestive_labels"]:
        thresholds["strict"] = min(thresholds["strict"], suggestive_threshold)
    is_default = fields["name"] == "mlff-mobilenetv2-1.4"
    return fields | {"thresholds": thresholds, "takes_second_opinion": is_default}
