"""From PQ and HLG to sRGB."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import ImageFilter

_PQ, _HLG, _P3, _BT2020 = 16, 18, 12, 9
_REFERENCE_NITS = 203
_STEPS = 52  # Every fifth level
_TO_SRGB = {
    _BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    _P3: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
# A gain, and the light above which highlights are squeezed. Chromium shows the reference white at
# half of an ordinary screen's. Players and HDR screens show it near the full.
AS_BROWSERS, AS_PLAYERS = (0.5, 0.5), (1.0, 0.75)

_Light = NDArray[np.float64]


def is_hdr(code_points: tuple[int, int] | None) -> bool:
    return code_points is not None and code_points[1] in (_PQ, _HLG)


def srgb_levels(light: _Light) -> _Light:
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@cache
def tone_map(code_points: tuple[int, int], curve: tuple[float, float]) -> ImageFilter.Color3DLUT:
    (primaries, transfer), (gain, knee) = code_points, curve
    signal = np.indices((_STEPS,) * 3)[::-1].reshape(3, -1).T / (_STEPS - 1)
    nits = _from_pq(signal) if transfer == _PQ else _from_hlg(signal)
    light = gain * nits / _REFERENCE_NITS @ np.transpose(_TO_SRGB.get(primaries, np.eye(3)))
    brightest = np.maximum(light.max(axis=1, keepdims=True), knee)
    over = (brightest - knee) / (1 - knee)
    light *= (knee + (1 - knee) * over / (1 + over)) / brightest
    table = srgb_levels(light.clip(0, 1)).astype(np.float32)
    return ImageFilter.Color3DLUT(_STEPS, table.ravel())


def _from_pq(signal: _Light) -> _Light:
    """SMPTE ST 2084"""
    power = signal ** (32 / 2523)
    ratio = np.maximum(128 * power - 107, 0) / (2413 - 2392 * power)
    return 10_000 * ratio ** (16384 / 2610)


def _from_hlg(signal: _Light) -> _Light:
    """ITU-R BT.2100, on a screen of 1,000 nits."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    nits: _Light = 1000 * scene * (scene @ [[0.2627], [0.678], [0.0593]]) ** 0.2
    return nits
