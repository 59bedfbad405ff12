"""TensorRT or TensorRT-RTX, whichever is installed. Importing this raises if neither will do.

typings/tensorrt.pyi lists all that may be used of it.
"""

import importlib
import re
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from edge.backends.tensorrt.device import OUT_OF_MEMORY, Device
from edge.backends.tensorrt.plan import Built
from edge.errors import ModelError, one_line

Made = TypeVar("Made")

_OLDEST = (10, 3)
_OLD_DRIVER = re.compile(r"driver version is insufficient|initialization failure with error: 35\b")
_TURING, _VOLTA, _LAST_FOR_VOLTA = (7, 5), (7, 0), (10, 4)


def _version_of(module: ModuleType) -> tuple[int, ...]:
    return tuple(map(int, module.__version__.split(".")[:2]))


def _import_either() -> ModuleType:
    name = next(filter(find_spec, ("tensorrt", "tensorrt_rtx")), None)
    if name is None:
        raise ModelError(
            "TensorRT is not installed; install EdgeVeil's `tensorrt` or `tensorrt-rtx` extra, or "
            "on a Jetson make the virtual environment with --system-site-packages (docs/gpu.md)"
        )
    try:
        module = importlib.import_module(name)
    except (ImportError, OSError) as error:
        cure = "install it again, with NVIDIA's driver (docs/gpu.md)"
        raise ModelError(f"TensorRT cannot be loaded ({one_line(error)}); {cure}") from error
    if name == "tensorrt" and _version_of(module) < _OLDEST:
        raise ModelError(
            f"TensorRT {module.__version__} is too old; install 10.3 or later (JetPack 6.1 has it)"
        )
    return module


if TYPE_CHECKING:
    import tensorrt as trt
else:
    trt = _import_either()

__all__ = ["IS_RTX", "LOG", "built_here", "check_card", "trt"]

IS_RTX = trt.__name__ == "tensorrt_rtx"


def built_here(gpu: str | None) -> Built:
    """What a plan would be tied to, if it were built now."""
    name = "TensorRT-RTX" if IS_RTX else "TensorRT"
    return Built(f"{name} {trt.__version__}", sysconfig.get_platform(), None if IS_RTX else gpu)


def check_card(device: Device) -> None:
    takes_volta = not IS_RTX and _version_of(trt) <= _LAST_FOR_VOLTA
    if device.capability < (least := _VOLTA if takes_volta else _TURING):
        is_volta = device.capability >= _VOLTA
        cure = "install TensorRT 10.4 or 10.3, or use the CPU" if is_volta else "use the CPU"
        own, needed = ("{}.{}".format(*one) for one in (device.capability, least))
        raise ModelError(
            f"the {device.name} has compute capability {own}, and {built_here(None).library} "
            f"needs {needed}; {cure}"
        )


class _Log(trt.ILogger):
    """Keeps TensorRT's errors: a failed call returns None or False, and logs the cause."""

    def __init__(self) -> None:
        trt.ILogger.__init__(self)
        self._errors: list[str] = []

    def log(self, severity: trt.ILogger.Severity, msg: str) -> None:
        if int(severity) <= int(trt.ILogger.Severity.ERROR):
            self._errors.append(one_line(msg))

    def start(self, make: Callable[["_Log"], Made]) -> Made:
        """A builder or a runtime."""
        try:
            return make(self)
        except TypeError:  # What the bindings raise when a constructor fails.
            raise self.failure("start", "check that it suits this GPU and driver") from None

    def check(self, result: Made | None, action: str, cure: str) -> Made:
        """The result of the call that has just been made, unless that failed."""
        if result is None or result is False:
            raise self.failure(action, cure)
        self._errors.clear()
        return result

    def failure(self, action: str, cure: str, *, by_last: bool = False) -> ModelError:
        """From the first logged error, since later ones usually follow from it."""
        errors, self._errors = self._errors, []
        # Without a driver, TensorRT logs this after every other error.
        causes = [error for error in errors if not _OLD_DRIVER.search(error)]
        if errors and not causes:
            return ModelError(
                "NVIDIA's driver is too old for this TensorRT; upgrade it, or install "
                "TensorRT for CUDA 12 (docs/gpu.md)"
            )
        cause = causes[-1 if by_last else 0] if causes else "it gives no reason"
        if "outofmemory" in cause.lower().replace(" ", ""):
            return ModelError(OUT_OF_MEMORY)
        return ModelError(f"TensorRT cannot {action} ({cause}); {cure}")


# TensorRT keeps the first logger that it is given for the life of the process.
LOG = _Log()
