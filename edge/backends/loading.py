"""From the user's choice of model to a running back end."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from edge.backends import Backend
from edge.backends.onnxruntime import OnnxRuntimeBackend
from edge.errors import ModelError
from edge.models.default.cache import default_model

if TYPE_CHECKING:
    from edge.backends.tensorrt.backend import TensorRtBackend

Precision = Literal["auto", "int8", "fp16", "fp32"]
File = str | os.PathLike[str]


def load_backend(
    model: File | None,
    engine: File | None,
    precision: Precision,
    weights: File | None,
    threads: int,
) -> Backend:
    if precision not in get_args(Precision):
        raise ValueError(f"precision must be auto, int8, fp16 or fp32, not {precision!r}")
    if model is not None and engine is not None:
        raise ValueError("an engine holds its model: give either a model or an engine")
    file, kind = (model, "model") if engine is None else (engine, "engine")
    if file is None:
        if precision == "fp16":
            raise ValueError("fp16 is for GPUs: build an engine with `edge-export engine`")
        content = default_model("int8" if precision == "auto" else precision, weights)
        return OnnxRuntimeBackend(content, threads)
    if weights is not None:
        raise ValueError(f"weights are for the default model: give either the {kind} or weights")
    file = Path(file)
    backend = _load_model(file, threads) if engine is None else load_engine(file)
    if precision not in ("auto", backend.description.precision):
        raise ModelError(f"the {kind} {file} is {backend.description.precision}, not {precision}")
    return backend


def load_engine(path: Path) -> "TensorRtBackend":
    from edge.backends.tensorrt.plan import Plan

    try:
        plan = Plan.load(path)
        from edge.backends.tensorrt.backend import TensorRtBackend  # This is what needs TensorRT.

        return TensorRtBackend(plan)
    except ModelError as error:
        cause = "an ONNX file goes with --model" if path.suffix == ".onnx" else error
        raise ModelError(f"cannot use the engine {path}: {cause}") from error


def _load_model(path: Path, threads: int) -> Backend:
    try:
        return OnnxRuntimeBackend(path.read_bytes(), threads)
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    except ModelError as error:
        cause = "a TensorRT plan goes with --engine" if path.suffix == ".plan" else error
        raise ModelError(f"cannot use the model {path}: {cause}") from error
