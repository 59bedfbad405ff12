"""The fake runtime, which computes with ONNX Runtime."""

import json
import math
import weakref
from enum import Enum

import numpy as np

from edge.backends.onnxruntime import open_session
from tests.support.fake_gpu.driver import find, has_fault, memory, record, require
from tests.support.fake_gpu.objects import IS_RTX, Owned, fail, require_driver

ExecutionContextAllocationStrategy = Enum("Strategy", "USER_MANAGED")
CudaGraphStrategy = Enum("CudaGraphStrategy", "WHOLE_GRAPH_CAPTURE")
DynamicShapesKernelSpecializationStrategy = Enum("Specialization", "EAGER")

_SCRATCH = 1 << 20


class Runtime(Owned):
    def __new__(cls, logger):
        require_driver(logger)
        return super().__new__(cls)

    def __init__(self, logger):
        super().__init__()
        self._logger = logger

    def deserialize_cuda_engine(self, plan):
        if has_fault("load"):
            return fail(self._logger, "Error Code 6: The engine plan file is not compatible")
        if has_fault("old driver"):
            return fail(self._logger)
        return ICudaEngine(self, plan)


class ICudaEngine(Owned):
    device_memory_size_v2 = _SCRATCH

    def __init__(self, runtime, plan):
        super().__init__(runtime)
        header, _, model = plan.partition(b"\n")
        self._profiles, self._session = json.loads(header), open_session(model, 1)

    def create_runtime_config(self):
        require(IS_RTX, "TensorRT 10.3 has no runtime configuration")
        return IRuntimeConfig(self)

    def create_execution_context(self, settings):
        configs = [settings, settings._cache] if IS_RTX else []
        strategy = settings._strategy if IS_RTX else settings
        require(strategy is ExecutionContextAllocationStrategy.USER_MANAGED, "not shared memory")
        return IExecutionContext(self, *configs)


class IRuntimeCache(Owned):
    def deserialize(self, blob):
        record("kernels", content=blob.decode())
        return True

    def serialize(self):
        return memoryview(b"compiled")


class IRuntimeConfig(Owned):
    def set_execution_context_allocation_strategy(self, strategy):
        self._strategy = strategy

    def create_runtime_cache(self):
        return IRuntimeCache()

    def set_runtime_cache(self, cache):
        self._cache = weakref.proxy(cache)
        return True


class IExecutionContext(Owned):
    def __init__(self, engine, *configs):
        super().__init__(engine, *configs)
        self._profiles, self._session = engine._profiles, engine._session
        self._widths = {output.name: output.shape[1] for output in self._session.get_outputs()}
        self._profile, self._shape, self._addresses, self._has_run = 0, None, {}, False

    def set_optimization_profile_async(self, index, stream):
        find(stream)
        require(index < len(self._profiles), "no such profile")
        self._profile, self._shape = index, None
        return True

    def set_device_memory(self, address, size):
        require(size >= _SCRATCH and address % 256 == 0, "short or unaligned working memory")
        self._scratch = (address, size)

    def set_input_shape(self, name, shape):
        low, _, high = self._profiles[self._profile]
        inside = all(a <= b <= c for a, b, c in zip(low, shape, high, strict=True))
        require(name == "pixels" and inside, f"{shape} is outside the profile")
        self._shape, self._has_run = shape, False
        return True

    def get_tensor_shape(self, name):
        return (self._shape[0] if self._shape else -1, self._widths[name])

    def set_tensor_address(self, name, address):
        require(address % 256 == 0, "an unaligned tensor")
        self._addresses[name] = address
        return True

    def execute_async_v3(self, handle):
        stream = find(handle)
        if stream.captured is not None:
            require(not IS_RTX, "TensorRT-RTX makes its own graphs")
            require(self._has_run, "a capture before the first run at this shape")
            if has_fault("no capture"):
                return False
        self._has_run = True
        context, shape, addresses = weakref.ref(self), self._shape, dict(self._addresses)

        def run():
            require(context() and context()._shape == shape, "its context has changed or gone")
            context()._compute(addresses)

        stream.queue(run)
        return True

    def _compute(self, addresses):
        record("run", shape=self._shape[:3], profile=self._profile)
        memory("device", *self._scratch)
        pixels = memory("device", addresses["pixels"], math.prod(self._shape)).reshape(self._shape)
        if has_fault("wrong at odd sizes") and self._shape[1] % 2:
            pixels = pixels[..., ::-1]
        if has_fault("mixed rows"):
            pixels = np.roll(pixels, 1, axis=0)
        outputs = self._session.run(list(self._widths), {"pixels": np.ascontiguousarray(pixels)})
        for name, values in zip(self._widths, outputs, strict=True):
            memory("device", addresses[name], values.nbytes)[:] = values.ravel().view(np.uint8)
