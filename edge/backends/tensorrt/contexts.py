"""A deserialised plan, and its execution contexts."""

from functools import cached_property

from edge.backends.tensorrt.caches import GpuCache
from edge.backends.tensorrt.device import Device
from edge.backends.tensorrt.library import IS_RTX, LOG, built_here, trt
from edge.backends.tensorrt.plan import BUILD_AGAIN, Plan
from edge.backends.tensorrt.profiles import Shape, profile_for
from edge.errors import ModelError
from edge.models.description import INPUT

_USER_MANAGED = trt.ExecutionContextAllocationStrategy.USER_MANAGED
_CHANGE_LIBRARY = "check that TensorRT-RTX supports this GPU and driver, or install TensorRT"


class Contexts:
    """Each shape has a context, since changing a context's shape is slow and spoils its graph.

    They run one at a time, so they share their working memory.
    """

    def __init__(self, plan: Plan, device: Device) -> None:
        self._profiles, self._device = plan.profiles, device
        self._contexts: dict[Shape, trt.IExecutionContext] = {}
        self._rtx = _RtxSettings(device.name) if IS_RTX else None
        self._runtime = LOG.start(trt.Runtime)
        engine = self._runtime.deserialize_cuda_engine(plan.content)
        self._engine = LOG.check(engine, "load it", _CHANGE_LIBRARY if IS_RTX else BUILD_AGAIN)

    def for_shape(self, shape: Shape) -> trt.IExecutionContext:
        if shape in self._contexts:
            return self._contexts[shape]
        settings = self._rtx.new_config(self._engine) if self._rtx else _USER_MANAGED
        made = self._engine.create_execution_context(settings)
        context = LOG.check(made, "prepare the plan", BUILD_AGAIN)
        index = profile_for(shape.size, self._profiles)
        chosen = context.set_optimization_profile_async(index, self._device.stream)
        LOG.check(chosen, f"choose the plan's profile {index}", BUILD_AGAIN)
        context.set_device_memory(*self._scratch)
        LOG.check(context.set_input_shape(INPUT, (*shape, 3)), f"take {shape}", BUILD_AGAIN)
        self._contexts[shape] = context
        return context

    def keep_kernels(self) -> None:
        """Call this after a context's first run."""
        if self._rtx:
            self._rtx.save()

    def close(self) -> None:
        """TensorRT's objects must be freed before those that they were made from."""
        self._contexts.clear()
        del self._rtx, self._engine, self._runtime

    @cached_property
    def _scratch(self) -> tuple[int, int]:
        size = max(self._engine.device_memory_size_v2, 1)
        return self._device.allocate(size), size


class _RtxSettings:
    """TensorRT-RTX compiles a plan for each shape as it first runs, and makes its own graphs."""

    def __init__(self, gpu: str) -> None:
        self._stored = GpuCache("kernels", built_here(None), gpu)
        self._configs: list[trt.IRuntimeConfig] = []
        self._kernels: trt.IRuntimeCache | None = None

    def new_config(self, engine: trt.ICudaEngine) -> "trt.IRuntimeConfig":
        config = LOG.check(engine.create_runtime_config(), "prepare the plan", BUILD_AGAIN)
        self._configs.append(config)
        config.set_execution_context_allocation_strategy(_USER_MANAGED)
        config.cuda_graph_strategy = trt.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
        # By default it would swap kernels later, and the same picture would change its score.
        eager = trt.DynamicShapesKernelSpecializationStrategy.EAGER
        config.dynamic_shapes_kernel_specialization_strategy = eager
        if self._kernels is None:
            self._kernels = config.create_runtime_cache()
            if self._stored.content:
                self._kernels.deserialize(self._stored.content)  # It ignores an outdated one.
        config.set_runtime_cache(self._kernels)
        return config

    def save(self) -> None:
        if self._kernels is not None and (content := self._kernels.serialize()) is not None:
            self._stored.save(bytes(content))


def check_compatible(plan: Plan, gpu: str | None = None) -> None:
    """Refuse a plan from another TensorRT or system and, if `gpu` is named, from another GPU."""
    there, here = plan.built, built_here(gpu or plan.built.gpu)
    for then, now in zip(there, here, strict=True):
        if then != now:
            raise ModelError(f"it was built for {then}, but this is {now}; {BUILD_AGAIN}")
