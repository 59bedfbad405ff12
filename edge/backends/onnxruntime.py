"""The CPU back end."""

import ctypes
import importlib
import os
import threading
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from edge.backends.interface import LevelReader, Outputs, Pending
from edge.errors import ModelError, one_line
from edge.models.description import DIGEST_KEY, INPUT, OUTPUTS, Description, Size
from edge.parallel import reset_after_fork

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# The network's layers are too small to gain from more threads.
_MAX_THREADS_PER_PICTURE = 4


def import_runtime() -> ModuleType:
    # ONNX Runtime makes a device id and starts reporting on import, before the call below.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Imported late: on a Jetson with cores switched off, it can abort.
    try:
        onnxruntime = importlib.import_module("onnxruntime")
    except ImportError as error:
        cure = (
            "install the Visual C++ runtime: winget install Microsoft.VCRedist.2015+.x64"
            if "DLL load failed" in str(error)
            else "install EdgeVeil again"
        )
        raise ModelError(f"ONNX Runtime cannot be loaded ({one_line(error)}); {cure}") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(
    model: bytes, threads: int, sizes: dict[str, int] | None = None, *, optimise: bool = True
) -> "InferenceSession":
    """A CPU session. `sizes` fixes dynamic dimensions by name."""
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 4  # Errors are raised; they need not be printed as well.
    # Threads spin between layers, which is faster than waking them, and sleep once a run ends.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    for name, size in (sizes or {}).items():
        options.add_free_dimension_override_by_name(name, size)
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no other common base.
        raise ModelError(f"ONNX Runtime cannot load it ({one_line(error)})") from error


class OnnxRuntimeBackend:
    """A lone picture is spread over several cores; pictures that come together get one each."""

    name = "onnxruntime"

    def __init__(self, model: bytes, threads: int) -> None:
        self.content = model  # The sessions hold these bytes anyway.
        metadata = open_session(model, 1, optimise=False).get_modelmeta().custom_metadata_map
        description = self.description = Description.from_metadata(metadata)
        self._stored_digest: str | None = metadata.get(DIGEST_KEY)
        # A session for each of several sizes would hold the weights several times.
        size = description.sizes[0] if len(description.sizes) == 1 else None
        self._one_core = self._all_cores = _Session(model, 1, size)
        if threads > 1:
            self._all_cores = _Session(model, min(threads, _MAX_THREADS_PER_PICTURE), size)

    def start(self, pixels: NDArray[np.uint8], *, alone: bool = False) -> Pending[Outputs]:
        session = self._all_cores if alone else self._one_core
        outputs = Outputs.joined(map(session.run, pixels))
        return lambda: outputs

    def warm_up(self) -> None:
        for size in self.description.sizes:
            for session in (self._one_core, self._all_cores):
                session.run(np.zeros((*size, 3), np.uint8))

    def first_levels(self, count: int, side: int) -> LevelReader:
        from edge.models.graph.pruning import first_levels  # onnx is slow to import.

        model = first_levels(self.content, count, len(self.description.levels))
        session = _Session(model, 1, Size(side, side))
        return lambda picture: session.run(picture, OUTPUTS[1:])[0].ravel

    def weights_digest(self) -> str:
        if self._stored_digest:
            return self._stored_digest
        import onnx  # It is slow to import.

        from edge.models.graph.digest import weights_digest

        return weights_digest(onnx.load_from_string(self.content))


class _Session:
    """For one picture at a time, since batches gain nothing on a CPU. It opens when first run."""

    def __init__(self, model: bytes, threads: int, size: Size | None) -> None:
        # Known sizes turn the pooling's bins into constants. Only the CPU's INT8 graphs have a
        # choice of channels, and they are faster with four.
        sizes = {"batch": 1, "channels": 4} | (size._asdict() if size else {})
        self._open = partial(open_session, model, threads, sizes)
        self._session: InferenceSession | None = None
        self._opening = threading.Lock()
        reset_after_fork(self)

    def after_fork(self) -> None:
        """Running or freeing the parent's session would wait for its threads, so it is leaked."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._session))
        self._session, self._opening = None, threading.Lock()

    def run(
        self, picture: NDArray[np.uint8], outputs: tuple[str, ...] = OUTPUTS
    ) -> list[NDArray[np.float32]]:
        with self._opening:
            if self._session is None:
                self._session = self._open()
                self._takes_rgbx = self._session.get_inputs()[0].shape[3:] == [4]
            session = self._session
        pixels = _to_rgbx(picture[None]) if self._takes_rgbx else picture[None]
        try:
            return list(session.run(outputs, {INPUT: pixels}))
        except Exception as error:
            raise ModelError(f"the model cannot run ({one_line(error)})") from error


def _to_rgbx(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Reads four bytes at every third, far faster than padding. The model ignores the X."""
    rgb = pixels.tobytes() + b"\0"
    words = np.ndarray((len(rgb) // 3,), np.uint32, rgb, strides=(3,))
    return words.copy().view(np.uint8).reshape(*pixels.shape[:3], 4)
