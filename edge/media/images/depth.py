"""From 16 bits to 8. Scanners and cameras may fill only the lowest 8 to 14 of them."""

import numpy as np
from numpy.typing import NDArray


def unused_bits(highest: int) -> int:
    """How far to shift a picture whose highest sample is this, if it would be all but black."""
    return 16 - max(highest.bit_length(), 8) if 0 < highest < 1 << 14 else 0


def top_bits(samples: NDArray[np.uint16], unused: int = 0) -> NDArray[np.uint8]:
    """Alpha may use all 16 bits where the colours do not."""
    levels = samples >> (8 - unused)
    return (np.minimum(levels, 255) if unused else levels).astype(np.uint8)
