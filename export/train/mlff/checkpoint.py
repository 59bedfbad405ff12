"""A run's state as one safetensors file, which holds no code. See docs/formats.md."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from edge.errors import ModelError, one_line
from export.train.mlff.recipes import RECIPES

FILE_NAME = "checkpoint.safetensors"
FORMAT_VERSION = 2
_RECORD = "record"

Tensors = Mapping[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    record: dict[str, Any]
    """All that is not a tensor, as JSON has it."""
    parts: Mapping[str, Tensors]

    @property
    def is_correction(self) -> bool:
        """Or else it holds a network in training."""
        return "correction" in self.parts

    def to_bytes(self) -> bytes:
        text = json.dumps({"format_version": FORMAT_VERSION, **self.record})
        tensors = {_RECORD: torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)}
        for part, members in self.parts.items():
            for name, tensor in members.items():
                copy = tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
                tensors[f"{part}/{name}"] = copy
        return safetensors.torch.save(tensors)

    @classmethod
    def from_bytes(cls, content: bytes, name: object) -> "Checkpoint":
        try:
            tensors = safetensors.torch.load(content)
            record = json.loads(tensors.pop(_RECORD).numpy().tobytes())
            version = record.pop("format_version")
        except (SafetensorError, KeyError, ValueError) as error:
            cause = f"is damaged, or is not a checkpoint of edge-train ({one_line(error)})"
            raise ModelError(f"{name} {cause}") from error
        if version == 1:
            record = _from_version_1(record)
        elif version != FORMAT_VERSION:
            raise ModelError(f"{name} has format version {version}; upgrade EdgeVeil to use it")
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            part, _, member = key.partition("/")
            parts.setdefault(part, {})[member] = tensor
        return cls(record, parts)


def _from_version_1(record: dict[str, Any]) -> dict[str, Any]:
    """It had other names for two keys, and left some of the recipe to its name."""
    config = record.pop("design")
    config["label_map"] = config.pop("roles")
    recipe = asdict(RECIPES[record["recipe"]["name"]]) | record["recipe"]
    return record | {"model_config": config, "recipe": recipe}
