"""What the fake TensorRT's objects have in common."""

import threading

from tests.support.fake_gpu.driver import SETTINGS, has_fault, require, require_context

IS_RTX = SETTINGS["library"] == "tensorrt_rtx"


class Owned:
    """It is used and freed on one thread, under a CUDA context, and before what it depends on."""

    def __init__(self, *parents):
        require_context()
        self._thread, self._dependants = threading.current_thread(), []
        self._among = [parent._dependants for parent in parents]
        for dependants in self._among:
            dependants.append(type(self).__name__)

    def __getattribute__(self, name):
        if not name.startswith("_"):
            self._require_owner()
        return super().__getattribute__(name)

    def __del__(self):
        self._require_owner()
        require(not self._dependants, f"{type(self).__name__} freed before {self._dependants}")
        for dependants in self._among:
            dependants.remove(type(self).__name__)

    def _require_owner(self):
        require(threading.current_thread() is self._thread, "wrong thread: another made this")
        require_context()


def require_driver(logger):
    """As TensorRT for CUDA 13 does with a driver for CUDA 12."""
    if has_fault("CUDA 12 driver"):
        message = "createInferRuntime: Error Code 6: API Usage Error (CUDA initialization failure"
        logger.log(logger.Severity.ERROR, f"{message} with error: 35. Please check CUDA.)")
        raise TypeError("pybind11::init(): factory function returned nullptr")


def fail(logger, *messages):
    """As the real one does: its errors, a spurious one after them, and None."""
    logger.log(logger.Severity.WARNING, "A warning of no importance")
    for message in (*messages, "cudaError 35: CUDA driver version is insufficient"):
        logger.log(logger.Severity.ERROR, message)
