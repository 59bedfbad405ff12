"""The processes of one run: a single one, or all that `torchrun` started."""

import importlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from edge.parallel import usable_cores
from edge.terminal import say, with_progress

Item = TypeVar("Item")


@dataclass(frozen=True)
class ProcessGroup:
    """Only tensors pass between the processes, never pickles."""

    device: torch.device
    half: torch.dtype | None = None
    """The backbone's type under mixed precision."""
    rank: int = 0
    size: int = 1
    threads: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def say(self, line: str) -> None:
        if self.is_main:
            say(line)

    def progress(self, items: Iterable[Item], total: int, title: str) -> Iterable[Item]:
        return with_progress(items, total, title) if self.is_main else items

    def rows(
        self,
        indices: Sequence[int],
        work: Callable[[Sequence[int]], Iterable[Any]],
        blank: NDArray[Any],
        title: str,
    ) -> NDArray[Any]:
        """Each process makes a row like `blank` for its share of `indices`, and gets them all."""
        mine = range(self.rank, len(indices), self.size)
        table = np.zeros((len(indices), *blank.shape), blank.dtype)
        rows = self.progress(work(indices[self.rank :: self.size]), len(mine), title)
        for place, row in zip(mine, rows, strict=True):
            table[place] = row
        self.all_reduce([torch.from_numpy(table)])
        return table

    def all_reduce(self, tensors: Sequence[Tensor]) -> None:
        """In place. They are all of one type."""
        if self.size > 1 and tensors:
            flat = torch.cat([tensor.flatten() for tensor in tensors]).to(self.device)
            distributed.all_reduce(flat)
            parts = torch.split(flat, [tensor.numel() for tensor in tensors])
            for tensor, part in zip(tensors, parts, strict=True):
                tensor.copy_(part.view(tensor.shape))

    def broadcast(self, content: bytes) -> bytes:
        """The main process's bytes, since the machines need not share the run's folder."""
        if self.size == 1:
            return content
        length = torch.tensor([len(content) if self.is_main else 0])
        self.all_reduce([length])
        values = np.zeros(int(length), np.uint8)
        if self.is_main:
            values[:] = np.frombuffer(content, np.uint8)
        self.all_reduce([torch.from_numpy(values)])
        return values.tobytes()


@contextmanager
def process_group(cpu: bool = False) -> Iterator[ProcessGroup]:
    size, local = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    device, half = torch.device("cpu"), None
    if not cpu and torch.cuda.is_available():
        if local > torch.cuda.device_count():
            raise ValueError(f"{local} processes need a GPU each; start fewer, or add --cpu")
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        half = torch.bfloat16 if torch.cuda.get_device_capability() >= (8, 0) else torch.float16
    if size > 1:
        # Imported later, by an optimiser, it would keep the group alive in its default arguments.
        # The group's threads would then outlive Python, and can abort a process that has finished.
        importlib.import_module("torch.distributed.nn")
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        rank = distributed.get_rank() if size > 1 else 0
        yield ProcessGroup(device, half, rank, size, max(1, usable_cores() // local))
    finally:
        if size > 1:
            distributed.destroy_process_group()
