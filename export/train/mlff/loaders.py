"""What the heads learn from: the fused levels of some pictures, computed or cached."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from edge.errors import EdgeVeilError, PictureError
from edge.files import write_whole
from edge.media import read_view
from edge.models import Description
from edge.parallel import ordered_map
from export.network.mlff import MlffCnn, scaled
from export.train.mlff.augmentation import augmented
from export.train.mlff.dataset import Dataset
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.recipes import Recipe

Request = tuple[Sequence[int], str | None]
"""Pictures by their indices, and a seed for their augmentation if they are to have any."""
Part = tuple[list[int], Tensor]
"""Places within a request, and the fused levels of the pictures there."""

_READ_TOGETHER = 32
_GPU_PIXELS = 256 * 227 * 227
_CACHE_VERSION = 1


class Loader(Protocol):
    def parts(self, requests: Iterable[Request]) -> Iterator[Iterator[Part]]:
        """Each request in parts, which are computed as they are asked for."""


def in_order(loader: Loader, indices: Sequence[int]) -> Iterator[Tensor]:
    """Unaugmented, in blocks of rows."""
    starts = range(0, len(indices), _READ_TOGETHER)
    for parts in loader.parts((indices[i : i + _READ_TOGETHER], None) for i in starts):
        places, rows = zip(*parts, strict=True)
        yield torch.cat(rows)[np.argsort(np.concatenate(places)).tolist()]


class PictureLoader:
    def __init__(
        self,
        data: Dataset,
        network: MlffCnn,
        description: Description,
        recipe: Recipe,
        processes: ProcessGroup,
        cpu_rows: int,
    ) -> None:
        self._data, self._network, self._description = data, network, description
        self._recipe, self._processes = recipe, processes
        area = description.height * description.width
        self._rows = cpu_rows if processes.device.type == "cpu" else max(1, _GPU_PIXELS // area)

    def parts(self, requests: Iterable[Request]) -> Iterator[Iterator[Part]]:
        return map(self._run, ordered_map(self._read, requests, self._processes.threads))

    def _read(self, request: Request) -> list[NDArray[np.uint8]]:
        indices, seed = request
        pictures = []
        for place, index in enumerate(indices):
            path = self._data.pictures[index].path
            try:
                if seed is None:
                    pictures.append(read_view(path, self._description))
                else:
                    random = Random(f"{seed} {place}")
                    pictures.append(augmented(path, self._description, self._recipe, random))
            except PictureError as error:
                cure = "put it back as it was, and run this again to resume"
                raise EdgeVeilError(f"{path} has changed ({error}); {cure}") from error
        return pictures

    def _run(self, pictures: list[NDArray[np.uint8]]) -> Iterator[Part]:
        """Runs a batch in buckets of one shape, whose gradients are summed."""
        buckets = defaultdict(list)
        for place, pixels in enumerate(pictures):
            buckets[pixels.shape].append(place)
        processes, backbone = self._processes, self._network.backbone
        # Batch norm that is still learning must see a mixture of classes.
        whole = any(isinstance(m, nn.BatchNorm2d) and m.training for m in backbone.modules())
        for bucket in map(iter, buckets.values()):
            while places := list(islice(bucket, None if whole else self._rows)):
                batch = torch.from_numpy(np.stack([pictures[place] for place in places]))
                with torch.autocast(
                    processes.device.type, processes.half, enabled=processes.half is not None
                ):
                    maps = backbone(scaled(batch.to(processes.device)))
                yield places, self._network.fuse([one.float() for one in maps])


class CachedLoader:
    """For a frozen backbone. Each picture's levels are a file, named after its content."""

    def __init__(
        self,
        source: PictureLoader,
        data: Dataset,
        network: MlffCnn,
        description: Description,
        processes: ProcessGroup,
        cache: Path,
    ) -> None:
        self._source, self._data, self._processes = source, data, processes
        digest = hashlib.sha256(repr((description.sizes, description.levels)).encode())
        for tensor in network.backbone.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        self._folder = cache / f"v{_CACHE_VERSION}-{digest.hexdigest()[:16]}"

    def fill(self, indices: Sequence[int]) -> None:
        missing = [index for index in indices if not self._file(index).exists()]
        rows = (row for block in in_order(self._source, missing) for row in block)
        with torch.no_grad():
            for index, row in zip(
                missing, self._processes.progress(rows, len(missing), "Caching levels"), strict=True
            ):
                content = io.BytesIO()
                np.save(content, row.cpu().numpy())
                write_whole(self._file(index), content.getvalue())

    def parts(self, requests: Iterable[Request]) -> Iterator[Iterator[Part]]:
        for indices, _ in requests:
            rows = torch.from_numpy(np.stack([self._load(index) for index in indices]))
            yield iter([(list(range(len(indices))), rows.to(self._processes.device))])

    def _load(self, index: int) -> NDArray[np.float32]:
        try:
            row: NDArray[np.float32] = np.load(self._file(index))
        except (EOFError, FileNotFoundError, ValueError):  # Damaged, or on another machine.
            self._file(index).unlink(missing_ok=True)
            self.fill([index])
            row = np.load(self._file(index))
        return row

    def _file(self, index: int) -> Path:
        name: str = self._data.contents[index].tobytes().hex()
        return self._folder / name[:2] / f"{name}.npy"
