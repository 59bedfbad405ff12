"""From the user's choice of model to a running back end."""

import os
from pathlib import Path
from typing import Literal, get_args

from edge.backends import Backend
from edge.default_model.cache import default_model
from edge.errors import ModelError

Precision = Literal["auto", "int8", "fp32"]


def load_backend(
    model: str | os.PathLike[str] | None,
    precision: Precision,
    weights: str | os.PathLike[str] | None,
    threads: int,
) -> Backend:
    from edge.backends.onnx_runtime import OnnxRuntimeBackend

    if precision not in get_args(Precision):
        raise ValueError(f"precision must be auto, int8 or fp32, not {precision!r}")
    if model is None:
        content = default_model("int8" if precision == "auto" else precision, weights)
        return OnnxRuntimeBackend(content, threads)
    if weights is not None:
        raise ValueError("weights are for the default model: give either a model or weights")
    try:
        backend = OnnxRuntimeBackend(Path(model).read_bytes(), threads)
    except OSError as error:
        raise ModelError(f"cannot read the model {model}: {error.strerror}") from error
    except ModelError as error:
        raise ModelError(f"cannot use the model {model}: {error}") from error
    if precision not in ("auto", backend.description.precision):
        raise ModelError(f"the model {model} is {backend.description.precision}, not {precision}")
    return backend
