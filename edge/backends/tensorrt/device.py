"""The one interface to a GPU's memory and stream, and what its failures mean to a user."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from edge.errors import ModelError

Bytes = NDArray[np.uint8]
Work = Callable[[], None]

NO_DRIVER = (
    "NVIDIA's driver was not found; install it (in a container, pass the GPU in), "
    "or use the CPU, which needs no engine"
)
OUT_OF_MEMORY = (
    "the GPU is out of memory; stop other programs that use it, "
    "or build the plan with a smaller --max"
)
# Keyed by the driver's message, since pycuda gives no error code.
_EXPLANATIONS = {
    "out of memory": OUT_OF_MEMORY,
    "stub library": NO_DRIVER,
    "no CUDA-capable device": (
        "no NVIDIA GPU was found; check `nvidia-smi` and CUDA_VISIBLE_DEVICES, "
        "or use the CPU, which needs no engine"
    ),
}


class Device(Protocol):
    """The first visible GPU, with a stream of its own. Only the thread that opened it may call."""

    name: str
    """From `gpu_name`."""
    capability: tuple[int, int]
    stream: int

    def allocate(self, size: int) -> int:
        """The address of device memory, aligned to 256 bytes, that lasts until `close`."""

    def pin(self, size: int) -> Bytes:
        """Page-locked host memory, that lasts until `close`."""

    def upload(self, address: int, host: Bytes) -> None:
        """Queue a copy from pinned memory, which must not change until `synchronise`."""

    def download(self, host: Bytes, address: int) -> None:
        """Queue a copy to pinned memory, which must not be read until `synchronise`."""

    def synchronise(self) -> None: ...

    def capture(self, work: Work) -> Work:
        """A function that repeats `work`: a CUDA graph's launch, or else `work` itself."""

    def close(self) -> None: ...


def gpu_name(product: str, multiprocessors: int) -> str:
    """Every Jetson Orin has the same name, but a plan from one may hang another."""
    return f"{product} ({multiprocessors} multiprocessors)"


def driver_failure(message: str) -> ModelError:
    for words, explanation in _EXPLANATIONS.items():
        if words in message:
            return ModelError(explanation)
    return ModelError(f"the GPU failed ({message}); check its driver, and start EdgeVeil again")
