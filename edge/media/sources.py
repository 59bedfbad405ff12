"""The forms in which a caller may give a file or a picture."""

import io
import os
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.media.failures import as_picture_errors
from edge.media.files import can_seek, open_file
from edge.media.formats import is_picture, known_format

Openable = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image

_LARGEST_COPIED = 32 << 20


class Snapshot(NamedTuple):
    """A file's content at one moment."""

    path: str
    content: bytes


Source = Openable | Snapshot | bytearray | memoryview | NDArray[np.uint8]


def path_of(source: Source) -> str | None:
    if isinstance(source, Snapshot):
        return source.path
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def openable(source: Source) -> Openable:
    """Raises `TypeError` for what is no kind of picture."""
    if isinstance(source, str | os.PathLike | bytes | Image.Image):
        return source
    if isinstance(source, Snapshot):
        return source.content
    if isinstance(source, bytearray | memoryview):
        return bytes(source)
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        kinds = "a path, bytes, a file opened in binary mode, a PIL image or a NumPy array"
        raise TypeError(f"expected {kinds}, not {type(source).__name__}")
    return source


def snapshot(source: Source) -> Source | None:
    """A copy that stays the same if the caller reuses the source.

    There is none of a PIL image, or of a large video or document.
    """
    if isinstance(source, np.ndarray):
        return source.copy()
    if isinstance(source, Snapshot):
        return source
    if isinstance(opened := openable(source), bytes | Image.Image):
        return opened if isinstance(opened, bytes) else None
    path = path_of(source)
    with as_picture_errors(), open_file(opened) as file:
        is_small = is_picture(known_format(file)) or file.size <= _LARGEST_COPIED
        if not is_small and _can_be_read_again(opened):
            return None
        content = file.read_at(0, file.size)
    return content if path is None else Snapshot(path, content)


def read_once(source: Source) -> Source:
    """A pipe's content. Any other source is left as it is."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        return source
    opened = openable(source)
    is_stable = isinstance(opened, bytes | Image.Image) or _can_be_read_again(opened)
    return source if is_stable else snapshot(source) or source


def _can_be_read_again(source: str | os.PathLike[str] | IO[bytes]) -> bool:
    return os.path.isfile(source) if isinstance(source, str | os.PathLike) else can_seek(source)


def size_in_memory(source: Source) -> int:
    if isinstance(source, np.ndarray):
        return source.nbytes
    content = source.content if isinstance(source, Snapshot) else source
    return len(content) if isinstance(content, bytes) else 0


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    # The range of any other type would be a guess, and a wrong one would give a blank picture.
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise TypeError(
            "an array must be uint8, of height x width x RGB, RGBA or grey, "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    with as_picture_errors():
        return Image.fromarray(pixels)
