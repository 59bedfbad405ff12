"""The forms in which a caller may give a picture."""

import io
import os
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.media.failures import as_picture_errors
from edge.media.files import open_file, read_stream
from edge.media.images.opening import Openable, known_format


class Snapshot(NamedTuple):
    """A file's content at one moment."""

    path: str
    content: bytes


Source = Openable | Snapshot | bytearray | memoryview | IO[bytes] | NDArray[np.uint8]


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
    with as_picture_errors():
        return _whole_content(source)


def snapshot(source: Source) -> Source:
    """A copy that stays the same if the caller reuses the source. A PIL image is not copied."""
    if isinstance(source, str | os.PathLike):
        with as_picture_errors(), open_file(source) as file:
            known_format(file)
            return Snapshot(os.fspath(source), file.read())
    if isinstance(source, np.ndarray):
        return source.copy()
    return source if isinstance(source, Snapshot) else openable(source)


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


def _whole_content(file: IO[bytes]) -> bytes:
    """A file that can seek is read from its start, and left where it was."""
    if not getattr(file, "seekable", lambda: hasattr(file, "seek"))():
        return read_stream(file)
    position = file.tell()
    file.seek(0)
    try:
        return read_stream(file)
    finally:
        file.seek(position)
