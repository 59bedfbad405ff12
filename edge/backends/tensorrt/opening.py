"""Opening the GPU with whichever CUDA binding is installed."""

from importlib.util import find_spec

from edge.backends.tensorrt.device import NO_DRIVER, Device
from edge.errors import ModelError


def open_device() -> Device:
    """Through cuda-bindings if it is installed, since pycuda has no CUDA graphs."""
    try:
        if find_spec("cuda") and find_spec("cuda.bindings"):
            from edge.backends.tensorrt.with_cuda_bindings import BindingsDevice

            return BindingsDevice()
        if find_spec("pycuda"):
            from edge.backends.tensorrt.with_pycuda import PycudaDevice

            return PycudaDevice()
    except ImportError as error:
        if "libcuda.so" in str(error):
            raise ModelError(NO_DRIVER) from error
        raise ModelError(
            f"the CUDA binding cannot be loaded ({error}); install it again"
        ) from error
    raise ModelError(
        "neither cuda-bindings nor pycuda is installed; install EdgeVeil's `tensorrt`, "
        "`tensorrt-rtx` or `jetson` extra (docs/gpu.md)"
    )
