"""MobileNetV2Mid's tensors and the fusion head's, as `export.network` has them."""

import re

import numpy as np
from numpy.typing import NDArray

from edge.models.default.shipped import HEAD
from edge.models.default.tfjs import read_model

_CONVOLUTION = re.compile(r"MobilenetV2/(?:(Conv|Conv_1)|expanded_conv_?(\d*)/(\w+))/(\w+)$")


def pretrained_tensors(package: bytes) -> dict[str, NDArray[np.float32]]:
    """The weights, under the names and in the layouts of `export.network`'s state dict."""
    tensors = {}
    for name, values in read_model(package, "mobilenet_v2_mid").tensors.items():
        if values.ndim:  # The two scalars only scale the input, which the network does itself.
            key, axes = _destination(name, values.ndim)
            tensors[key] = np.ascontiguousarray(values.transpose(axes), np.float32)
    _drop_unread_stem_channels(tensors)
    return tensors


def head_tensors() -> dict[str, NDArray[np.float32]]:
    with np.load(HEAD, allow_pickle=False) as stored:
        return dict(stored)


def _drop_unread_stem_channels(tensors: dict[str, NDArray[np.float32]]) -> None:
    """The first block gives 26 of the stem's 48 channels no weight, at the costliest resolution.

    Dropping 16 changes no score, and leaves the multiple of 16 that the fast kernels need.
    """
    reader = "backbone.blocks.0.project.weight"
    unread = np.flatnonzero(np.abs(tensors[reader]).max(axis=(0, 2, 3)) < 1e-9)[:16]
    tensors[reader] = np.delete(tensors[reader], unread, axis=1)
    for layer in ("backbone.stem", "backbone.blocks.0.depthwise"):
        for name in (f"{layer}.weight", f"{layer}.bias"):
            tensors[name] = np.delete(tensors[name], unread, axis=0)


def _destination(name: str, rank: int) -> tuple[str, tuple[int, ...]]:
    """A TensorFlow tensor's name in PyTorch, and the transposition that takes it there."""
    match = _CONVOLUTION.search(name)
    if match is None:
        return ("classifier.weight", (1, 0)) if rank == 2 else ("classifier.bias", (0,))
    plain, block, part, _ = match.groups()
    layer = {"Conv": "stem", "Conv_1": "top"}[plain] if plain else f"blocks.{block or 0}.{part}"
    if rank == 1:
        return f"backbone.{layer}.bias", (0,)
    return f"backbone.{layer}.weight", (2, 3, 0, 1) if part == "depthwise" else (3, 2, 0, 1)
