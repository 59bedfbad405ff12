"""A `Device` on NVIDIA's cuda-bindings.

It uses the driver's API. The runtime's would also have to match the driver's version.
"""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import numpy as np
from cuda.bindings import driver

from edge.backends.tensorrt.device import NO_DRIVER, Bytes, Work, driver_failure, gpu_name
from edge.errors import ModelError


class BindingsDevice:
    def __init__(self) -> None:
        try:
            _call(driver.cuInit, 0)
        except RuntimeError as error:  # The first call loads the driver's library.
            raise ModelError(NO_DRIVER) from error
        device = _call(driver.cuDeviceGet, 0)
        attribute = driver.CUdevice_attribute
        major, minor, multiprocessors = (
            _call(driver.cuDeviceGetAttribute, which, device)
            for which in (
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            )
        )
        product = _call(driver.cuDeviceGetName, 256, device).partition(b"\0")[0].decode()
        self.name, self.capability = gpu_name(product, multiprocessors), (major, minor)
        with ExitStack() as releases:
            # The primary context is the one that TensorRT, and PyTorch beside it, expect.
            context = _call(driver.cuDevicePrimaryCtxRetain, device)
            releases.callback(driver.cuDevicePrimaryCtxRelease, device)
            _call(driver.cuCtxPushCurrent, context)
            releases.callback(driver.cuCtxPopCurrent)
            flags = driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value
            self._stream = _call(driver.cuStreamCreate, flags)
            releases.callback(driver.cuStreamDestroy, self._stream)
            self._releases = releases.pop_all()
        self.stream = int(self._stream)

    def allocate(self, size: int) -> int:
        address = _call(driver.cuMemAlloc, size)
        self._releases.callback(driver.cuMemFree, address)
        return int(address)

    def pin(self, size: int) -> Bytes:
        address = _call(driver.cuMemHostAlloc, size, 0)
        self._releases.callback(driver.cuMemFreeHost, address)
        return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))

    def upload(self, address: int, host: Bytes) -> None:
        _call(driver.cuMemcpyHtoDAsync, address, host.ctypes.data, host.nbytes, self._stream)

    def download(self, host: Bytes, address: int) -> None:
        _call(driver.cuMemcpyDtoHAsync, host.ctypes.data, address, host.nbytes, self._stream)

    def synchronise(self) -> None:
        _call(driver.cuStreamSynchronize, self._stream)

    def capture(self, work: Work) -> Work:
        # If capturing fails, `work` is run directly, which reports any real fault.
        with suppress(ModelError), ExitStack() as after:
            mode = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL
            _call(driver.cuStreamBeginCapture, self._stream, mode)
            try:
                work()
            finally:
                graph = _call(driver.cuStreamEndCapture, self._stream)
                after.callback(driver.cuGraphDestroy, graph)
            instance = _call(driver.cuGraphInstantiate, graph, 0)
            self._releases.callback(driver.cuGraphExecDestroy, instance)
            return partial(_call, driver.cuGraphLaunch, instance, self._stream)
        return work

    def close(self) -> None:
        self._releases.close()


def _call(function: Callable[..., tuple[Any, ...]], *arguments: object) -> Any:  # noqa: ANN401
    """Each function returns a status, and after it any result."""
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        words = driver.cuGetErrorString(status)[1]
        raise driver_failure(words.decode() if words else status.name)
    return results[0] if results else None
