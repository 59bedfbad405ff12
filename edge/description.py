"""What a model says about itself. It travels as JSON in the ONNX file's metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from edge.errors import ModelError

METADATA_KEY = "edgeveil"
FORMAT_VERSION = 1

INPUT = "pixels"
OUTPUTS = ("probabilities", "levels")


@dataclass(frozen=True)
class Level:
    """One pooled level. It takes 5 x `channels` places in the `levels` output."""

    number: int
    channels: int


@dataclass(frozen=True)
class Description:
    """The facts needed to feed a model and to read its outputs. See docs/models.md."""

    name: str
    precision: str
    labels: tuple[str, ...]
    explicit_labels: tuple[str, ...]
    suggestive_labels: tuple[str, ...]
    height: int
    width: int
    resize: str
    levels: tuple[Level, ...]
    explicit_thresholds: Mapping[str, float]
    suggestive_threshold: float
    origin: str
    licence: str

    def __post_init__(self) -> None:
        scored = {*self.explicit_labels, *self.suggestive_labels}
        if not self.explicit_labels or not scored <= set(self.labels):
            raise ValueError("the explicit and suggestive labels must be among its labels")
        if self.resize != "squash-bilinear":
            raise ValueError(f"unknown resize rule {self.resize!r}")
        if set(self.explicit_thresholds) != {"relaxed", "balanced", "strict"}:
            raise ValueError("it needs a threshold for each strictness")

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "Description":
        if METADATA_KEY not in metadata:
            raise ModelError("it has no EdgeVeil description; make it with `edge-export onnx`")
        try:
            fields = json.loads(metadata[METADATA_KEY])
            version = fields.pop("format_version")
            if version != FORMAT_VERSION:
                raise ModelError(f"it has format version {version}; upgrade EdgeVeil to use it")
            fields["levels"] = [Level(**level) for level in fields["levels"]]
            fields |= {key: tuple(value) for key, value in fields.items() if type(value) is list}
            return cls(**fields)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"its description is damaged ({error})") from error
