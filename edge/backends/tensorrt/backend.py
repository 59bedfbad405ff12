"""The GPU back end."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.backends.interface import LevelReader, Outputs, Pending
from edge.backends.tensorrt.plan import Plan
from edge.backends.tensorrt.profiles import Profile, profile_for
from edge.backends.tensorrt.thread import GpuThread
from edge.media.resizing import squash
from edge.models.description import Size


class TensorRtBackend:
    """Pictures that wait together run as one batch, whichever threads they come from."""

    name = "tensorrt"

    def __init__(self, plan: Plan) -> None:
        self.description, self.profiles = plan.description, plan.profiles
        self.source, self._weights = plan.source, plan.weights
        self.content = plan.content
        self._thread = GpuThread(plan)
        self.gpu = self._thread.gpu

    def start(self, pixels: NDArray[np.uint8], *, alone: bool = False) -> Pending[Outputs]:
        size = Size(*pixels.shape[1:3])
        nearest = self._profile(size).nearest_size(size)
        if nearest != size:
            pixels = np.stack([squash(Image.fromarray(picture), nearest) for picture in pixels])
        return self._thread.start(pixels)

    def warm_up(self) -> None:
        self._prepare(self.description.sizes)

    def first_levels(self, count: int, side: int) -> LevelReader:
        """A plan cannot be cut short, so the whole network runs."""
        self._prepare([Size(side, side)])

        def read(picture: NDArray[np.uint8]) -> Pending[NDArray[np.float32]]:
            outputs = self.start(picture[None])
            return lambda: outputs().levels.ravel()

        return read

    def weights_digest(self) -> str:
        return self._weights

    def close(self) -> None:
        self._thread.close()

    def _profile(self, size: Size) -> Profile:
        return self.profiles[profile_for(size, self.profiles)]

    def _prepare(self, sizes: Iterable[Size]) -> None:
        for size in sizes:
            for batch in self._profile(size).batches:
                self.start(np.zeros((batch, *size, 3), np.uint8))()
