"""A `Device` on pycuda. typings/pycuda/driver.pyi lists all that may be used of it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
from pycuda import driver

from edge.backends.tensorrt.device import Bytes, Work, driver_failure, gpu_name

_NON_BLOCKING = 1  # CU_STREAM_NON_BLOCKING, for which pycuda has no name.


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except driver.Error as error:
        raise driver_failure(str(error)) from error


class PycudaDevice:
    @_explained()
    def __init__(self) -> None:
        driver.init()
        device = driver.Device(0)
        multiprocessors = device.get_attribute(driver.device_attribute.MULTIPROCESSOR_COUNT)
        self.name = gpu_name(device.name(), multiprocessors)
        self.capability = device.compute_capability()
        with ExitStack() as releases:
            # The primary context is the one that TensorRT, and PyTorch beside it, expect.
            context = device.retain_primary_context()
            releases.callback(context.detach)  # If merely dropped, it is freed by the wrong call.
            context.push()
            releases.callback(driver.Context.pop)  # pycuda aborts at exit if one is left pushed.
            self._stream = driver.Stream(_NON_BLOCKING)
            self._releases = releases.pop_all()
        self.stream = self._stream.handle
        # pycuda frees memory when the last reference to it goes.
        self._memory: list[driver.DeviceAllocation | Bytes] = []

    @_explained()
    def allocate(self, size: int) -> int:
        allocation = driver.mem_alloc(size)
        self._memory.append(allocation)
        return int(allocation)

    @_explained()
    def pin(self, size: int) -> Bytes:
        host = driver.pagelocked_empty(size, np.uint8)
        self._memory.append(host)
        return host

    @_explained()
    def upload(self, address: int, host: Bytes) -> None:
        driver.memcpy_htod_async(address, host, self._stream)

    @_explained()
    def download(self, host: Bytes, address: int) -> None:
        driver.memcpy_dtoh_async(host, address, self._stream)

    @_explained()
    def synchronise(self) -> None:
        self._stream.synchronize()

    def capture(self, work: Work) -> Work:
        return work

    def close(self) -> None:
        del self._memory, self._stream
        with suppress(driver.Error):
            self._releases.close()
