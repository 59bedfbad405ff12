"""The CNN's pooled levels as further descriptors, beyond the paper's."""

import hashlib
import json

from edge.backends import Backend, base_of
from edge.covert.features.grid import Vector
from edge.models.description import BINS, Description

PREFIX = "level-"


def level_descriptors(levels: Vector, description: Description) -> dict[str, Vector]:
    """Each level's means over the whole picture. Quadrant means would overfit to scenes."""
    descriptors, start = {}, 0
    for level in description.levels:
        descriptors[f"{PREFIX}{level.number}"] = levels[..., start : start + level.channels]
        start += BINS * level.channels
    return descriptors


def network_of(backend: Backend) -> str:
    """The same for all models that give the same levels, whatever their precision."""
    description = backend.description
    levels = [[level.number, level.channels] for level in description.levels]
    facts = json.dumps([base_of(backend).weights, levels, description.sizes])
    return hashlib.sha256(facts.encode()).hexdigest()[:16]
