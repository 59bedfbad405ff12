"""From the user's choice of model to a running back end."""

from pathlib import Path
from typing import TYPE_CHECKING

from edge.backends.interface import Backend
from edge.backends.onnxruntime import OnnxRuntimeBackend, import_runtime
from edge.errors import ModelError
from edge.models.default.cache import default_model
from edge.options import Options
from edge.parallel import usable_cores

if TYPE_CHECKING:
    from edge.backends.tensorrt.backend import TensorRtBackend


def load_backend(options: Options) -> Backend:
    precision, threads = options.precision, options.threads or usable_cores()
    backend: Backend
    if options.engine is not None:
        backend, name = load_engine(Path(options.engine)), f"the engine {options.engine}"
    elif options.model is not None:
        backend, name = load_model(Path(options.model), threads), f"the model {options.model}"
    else:
        import_runtime()  # What stops it would stop a first run too, but less clearly.
        content = default_model("int8" if precision == "auto" else precision, options.weights)
        return OnnxRuntimeBackend(content, threads)
    if precision not in ("auto", backend.description.precision):
        raise ModelError(f"{name} is {backend.description.precision}, not {precision}")
    return backend


def load_engine(path: Path, *, second: bool = False) -> "TensorRtBackend":
    """Or, with `second`, the second opinion that was built with it."""
    from edge.backends.tensorrt.plan import Plan, second_path

    try:
        plan = Plan.load(path, second=second)
        from edge.backends.tensorrt.backend import TensorRtBackend  # This is what needs TensorRT.

        return TensorRtBackend(plan)
    except ModelError as error:
        cause = "an ONNX file goes with --model" if path.suffix == ".onnx" else error
        file = second_path(path) if second else path
        raise ModelError(f"cannot use the engine {file}: {cause}") from error


def load_model(path: Path, threads: int) -> Backend:
    try:
        return OnnxRuntimeBackend(path.read_bytes(), threads)
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    except ModelError as error:
        cause = "a TensorRT plan goes with --engine" if path.suffix == ".plan" else error
        raise ModelError(f"cannot use the model {path}: {cause}") from error
