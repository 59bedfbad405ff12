"""Pictures through an engine: the buffers, the copies and the launches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.backends.interface import Outputs
from edge.backends.tensorrt.contexts import Contexts
from edge.backends.tensorrt.device import Bytes, Device, Work
from edge.backends.tensorrt.library import IS_RTX, LOG
from edge.backends.tensorrt.plan import BUILD_AGAIN, Plan
from edge.backends.tensorrt.profiles import Shape, profile_for
from edge.errors import ModelError
from edge.models.description import BINS, INPUT, OUTPUTS, Size

_FLOAT_BYTES = 4


class _Buffer(NamedTuple):
    host: Bytes
    address: int


class Runner:
    """Memory is allocated once, for the largest shapes. It belongs to one thread."""

    def __init__(self, plan: Plan, device: Device) -> None:
        self._profiles, self._device = plan.profiles, device
        levels = BINS * sum(level.channels for level in plan.description.levels)
        self._widths = dict(zip(OUTPUTS, (len(plan.description.labels), levels), strict=True))
        needs = [self._needs(profile.max) for profile in plan.profiles]
        sizes = {name: max(need[name] for need in needs) for name in (INPUT, *OUTPUTS)}
        self._buffers = {
            name: _Buffer(device.pin(size), device.allocate(size)) for name, size in sizes.items()
        }
        self._launches: dict[Shape, Work] = {}
        self._contexts = Contexts(plan, device)

    def run(self, pictures: Sequence[Bytes]) -> Outputs:
        """Any number of (H, W, 3) pictures, all of one size that the plan takes."""
        size = Size(*pictures[0].shape[:2])
        batches = self._profiles[profile_for(size, self._profiles)].batches
        outputs = [np.empty((len(pictures), width), np.float32) for width in self._widths.values()]
        for start in range(0, len(pictures), batches[-1]):
            part = pictures[start : start + batches[-1]]
            shape = Shape(next(batch for batch in batches if batch >= len(part)), *size)
            # Rows beyond the part hold earlier pixels. No layer mixes rows, and they are not read.
            rows = self._buffers[INPUT].host[: self._needs(shape)[INPUT]].reshape(*shape, 3)
            np.stack(part, out=rows[: len(part)])
            self._launch(shape)
            for name, output in zip(OUTPUTS, outputs, strict=True):
                taken = output[start : start + len(part)]
                taken.ravel()[:] = self._buffers[name].host[: taken.nbytes].view(np.float32)
        return Outputs(*outputs)

    def close(self) -> None:
        self._launches.clear()
        self._contexts.close()
        self._buffers.clear()  # pycuda frees them when the last reference goes.

    def _needs(self, shape: Shape) -> dict[str, int]:
        """Each tensor's bytes."""
        outputs = {name: shape.batch * width * _FLOAT_BYTES for name, width in self._widths.items()}
        return {INPUT: shape.batch * shape.height * shape.width * 3, **outputs}

    def _launch(self, shape: Shape) -> None:
        if shape in self._launches:
            _finish(self._launches[shape], self._device)
            return
        work = self._work(shape)
        # A context's first run allocates, which a CUDA graph cannot capture.
        _finish(work, self._device)
        self._contexts.keep_kernels()
        self._launches[shape] = work if IS_RTX else self._device.capture(work)

    def _work(self, shape: Shape) -> Work:
        context = self._contexts.for_shape(shape)
        for name, width in self._widths.items():
            dims = context.get_tensor_shape(name)
            if [dims[axis] for axis in range(len(dims))] != [shape.batch, width]:
                raise ModelError(f"the plan's {name} are not as described; {BUILD_AGAIN}")
        for name, buffer in self._buffers.items():
            LOG.check(context.set_tensor_address(name, buffer.address), f"bind {name}", BUILD_AGAIN)
        needs, device = self._needs(shape), self._device
        pixels, *outputs = (
            _Buffer(host[: needs[name]], address) for name, (host, address) in self._buffers.items()
        )

        def work() -> None:
            device.upload(pixels.address, pixels.host)
            queued = context.execute_async_v3(device.stream)
            LOG.check(queued, "run the plan", "check the GPU's driver, and start EdgeVeil again")
            for output in outputs:
                device.download(output.host, output.address)

        return work


def _finish(work: Work, device: Device) -> None:
    try:
        work()
    finally:  # Even after a failure, a copy may be using a buffer.
        device.synchronise()
