"""The three attributes of section 3.3 that are measured directly. Each is from 0 to 1."""

import threading
from collections.abc import Callable
from importlib.resources import files

import cv2
import numpy as np

from edge.covert.features.grid import Pixels, to_grey

_REBLUR = 9
_NOISE_MASK = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32)
_WORST_NOISE = 25  # Grey levels.
_FACE_CASCADE = "haarcascade_frontalface_default.xml"
_per_thread = threading.local()


def blur(grey: Pixels) -> float:
    """Crete and others' measure: the share of the gradients that blurring again leaves."""
    values, kept = grey.astype(np.float32), []
    for axis, window in enumerate([(1, _REBLUR), (_REBLUR, 1)]):
        sharp, soft = (np.abs(np.diff(v, axis=axis)) for v in (values, cv2.blur(values, window)))
        if sharp.any():
            kept.append(float(np.minimum(sharp, soft).sum() / sharp.sum()))
    return max(kept, default=1.0)


def noise(grey: Pixels) -> float:
    """Immerkaer's estimate of its deviation, in grey levels."""
    residue = cv2.filter2D(grey, cv2.CV_32F, _NOISE_MASK)[1:-1, 1:-1]
    return float(np.abs(residue).mean() * np.sqrt(np.pi / 2) / 6)


def blur_and_noise(rgb: Pixels) -> float:
    """In place of BIQI, which needs a model trained on people's ratings. Higher is worse."""
    grey = to_grey(rgb)
    return 1 - (1 - blur(grey)) * max(0, 1 - noise(grey) / _WORST_NOISE)


def face_presence(rgb: Pixels) -> float:
    """By Viola and Jones's cascade. It rises with the best face's number of detections."""
    if not hasattr(_per_thread, "cascade"):  # A cascade is not thread-safe.
        # From memory, since OpenCV on Windows cannot open every path.
        xml = (files("cv2") / "data" / _FACE_CASCADE).read_text("utf-8")
        storage = cv2.FileStorage(xml, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        _per_thread.cascade = cv2.CascadeClassifier()
        _per_thread.cascade.read(storage.getFirstTopLevelNode())
    _, windows = _per_thread.cascade.detectMultiScale2(to_grey(rgb), 1.2, minNeighbors=3)
    most = int(max(windows, default=0))
    return most / (most + 5)


def depth_of_field(rgb: Pixels) -> float:
    """Datta and others' indicator: the share of the finest detail in the middle 4 of 16 blocks.

    It is a quarter if all is equally sharp, and nears 1 for a close subject on a soft ground.
    """
    grey = to_grey(rgb).astype(np.float32)
    a, b, c, d = grey[::2, ::2], grey[::2, 1::2], grey[1::2, ::2], grey[1::2, 1::2]
    detail = np.abs(a + b - c - d) + np.abs(a - b + c - d) + np.abs(a - b - c + d)  # Haar's.
    rim = len(detail) // 4
    return float(detail[rim:-rim, rim:-rim].sum() / detail.sum()) if detail.any() else 0.25


MEASURES: dict[str, Callable[[Pixels], float]] = {
    "blur and noise": blur_and_noise,
    "face presence": face_presence,
    "capture distance": depth_of_field,
}
