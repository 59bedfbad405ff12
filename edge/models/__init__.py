"""Models as files: what they say about themselves, their graphs, and the default one."""

from edge.models.description import (
    BINS,
    INPUT,
    METADATA_KEY,
    MIN_SIDE,
    OUTPUTS,
    Base,
    Description,
    Level,
    Size,
)

__all__ = [
    "BINS",
    "INPUT",
    "METADATA_KEY",
    "MIN_SIDE",
    "OUTPUTS",
    "Base",
    "Description",
    "Level",
    "Size",
]
