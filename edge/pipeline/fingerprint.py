"""A picture's fingerprint, which its resized copies share. See docs/architecture.md.

Users keep fingerprints for years. Any change to how the bits are made needs a new `VERSION`.
"""

import hashlib
import json

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.backends import Backend, Pending, base_of
from edge.models.description import BINS

VERSION = 1
BITS = 1024

# At the model's own size the levels tell a blurred copy from its original more sharply than they
# tell two studio portraits apart. A grey thumbnail holds only what copies keep.
THUMBNAIL_SIDE = 64
_FINEST_LEVELS = 2
# Left less right, top less bottom, and one diagonal less the other. Differences between the
# quadrants cancel each channel's mean, so no statistics of the model are needed.
_CONTRASTS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], np.float32)

# Pictures that are mostly blank, or mostly one frame, would match one another.
_CELL = 8
_MIN_CELL_RANGE = 8
_MIN_DETAILED_CELLS = 26


class Fingerprinter:
    """Signs of fixed random projections, so the bits that differ measure an angle (SimHash)."""

    def __init__(self, backend: Backend) -> None:
        description, base = backend.description, base_of(backend)
        channels = [level.channels for level in description.levels]
        facts = json.dumps([base.name, channels, base.weights])
        # Fingerprints can be compared only if this is the same.
        self.network = f"f{VERSION}-{hashlib.sha256(facts.encode()).hexdigest()[:16]}"
        self._levels_of = backend.first_levels(_FINEST_LEVELS, THUMBNAIL_SIDE)
        used = channels[:_FINEST_LEVELS]
        self._ends = np.cumsum(used) * BINS
        self._projections = _random_signs(BITS, len(_CONTRASTS) * sum(used))

    def start(self, pixels: NDArray[np.uint8]) -> Pending[str | None]:
        """In hex, for (H, W, 3) pixels. None if there is too little in them to identify."""
        thumbnail = Image.fromarray(pixels).convert("L")
        thumbnail = thumbnail.resize(
            (THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR, reducing_gap=1.5
        )
        if _detailed_cells(np.asarray(thumbnail)) < _MIN_DETAILED_CELLS:
            return lambda: None
        levels = self._levels_of(np.asarray(thumbnail.convert("RGB")))
        return lambda: self._bits(levels())

    def _bits(self, levels: NDArray[np.float32]) -> str | None:
        parts = []
        for level in np.split(levels, self._ends)[:-1]:
            contrasts = _CONTRASTS @ level.reshape(BINS, -1)[1:]
            # Each counts alike, or a bar across the top would outweigh all that lies below it.
            lengths = np.linalg.norm(contrasts, axis=1, keepdims=True)
            if not (lengths > 0).all():  # A dead level would give all pictures the same bits.
                return None
            parts.append((contrasts / lengths).ravel())
        # Not `@`: at this size BLAS wakes threads that spin on the cores the model needs.
        projected = np.einsum("ij,j->i", self._projections, np.concatenate(parts))
        return np.packbits(projected > 0).tobytes().hex()


def _random_signs(rows: int, columns: int) -> NDArray[np.float32]:
    """From SHAKE, whose stream is fixed for good. NumPy's generators make no such promise."""
    stream = hashlib.shake_128(b"edgeveil fingerprint").digest(rows * columns // 8)
    bits = np.unpackbits(np.frombuffer(stream, np.uint8)).reshape(rows, columns)
    return np.where(bits, 1, -1).astype(np.float32)


def _detailed_cells(grey: NDArray[np.uint8]) -> int:
    """Cells that vary both across and down, which a frame's straight edges do not."""
    cells = grey.reshape(THUMBNAIL_SIDE // _CELL, _CELL, THUMBNAIL_SIDE // _CELL, _CELL)
    # NumPy is many times faster at reducing the leading axes.
    cells = np.ascontiguousarray(cells.transpose(1, 3, 0, 2))
    down, across = (np.ptp(cells, axis=axis).max(axis=0) for axis in (0, 1))
    return int(np.count_nonzero(np.minimum(down, across) >= _MIN_CELL_RANGE))
