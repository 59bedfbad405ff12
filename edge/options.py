"""Everything that configures a classifier, for the API, the commands and Ray."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

File = str | os.PathLike[str]
Precision = Literal["auto", "int8", "fp16", "fp32"]
Strictness = Literal["relaxed", "balanced", "strict"]


@dataclass(frozen=True)
class Options:
    """Raises `ValueError` for a wrong value, or for two that contradict each other."""

    model: File | None = None
    """An ONNX file from `edge-export`, in place of the default model."""
    _: KW_ONLY
    engine: File | None = None
    """A TensorRT plan from `edge-export`, to run on the GPU."""
    precision: Precision = "auto"
    strictness: Strictness = "balanced"
    threshold: float | None = None
    """For the nsfw score, in place of the strictness level's."""
    allow_suggestive: bool = False
    """Let suggestive pictures pass, except at the strict level. That lets nudity through."""
    flag_covert: bool = False
    """Flag covert pictures at any strictness, and not only at the strict level."""
    weights: File | None = None
    """The npm package with the default model and second opinion, which is otherwise fetched."""
    threads: int | None = None
    """How many cores to use. None is all that the process may have."""
    covert: bool = True
    """False skips the covert score."""
    covert_model: File | None = None
    """A file from `edge-train covert`, in place of the default."""
    explain: bool = False
    """Give each result an explanation of its covert score."""
    second_opinion: bool | File = True
    """False skips it. An ONNX file or a plan from `edge-export` takes the default's place."""
    corrections: File | None = None
    """A file from `edge-review`, or the extension's export. It is read again when it changes."""

    def __post_init__(self) -> None:
        self._check_model()
        self._check_policy()
        if self.threads is not None and self.threads < 1:
            raise ValueError(f"threads must be at least 1, not {self.threads}")
        if not isinstance(self.second_opinion, bool | str | os.PathLike):
            raise ValueError("second_opinion must be True, False or a file")
        if not isinstance(self.covert, bool):
            raise ValueError("covert must be True or False; a file goes with covert_model")
        if not self.covert and (self.explain or self.covert_model is not None):
            raise ValueError("a covert model or an explanation needs the covert score switched on")

    def _check_model(self) -> None:
        if self.precision not in get_args(Precision):
            raise ValueError(f"precision must be auto, int8, fp16 or fp32, not {self.precision!r}")
        if self.model is not None and self.engine is not None:
            raise ValueError("an engine holds its model: give either a model or an engine")
        if self.model is None and self.engine is None and self.precision == "fp16":
            raise ValueError("fp16 is for GPUs: build an engine with `edge-export engine`")
        if self.engine is not None and self.weights is not None:
            raise ValueError("weights are for the default model: give either the engine or weights")

    def _check_policy(self) -> None:
        if self.strictness not in get_args(Strictness):
            given = repr(self.strictness)
            raise ValueError(f"strictness must be relaxed, balanced or strict, not {given}")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold must be from 0 to 1, not {self.threshold}")
        if not isinstance(self.allow_suggestive, bool):  # The text "false" would count as true.
            raise ValueError("allow_suggestive must be True or False")
