"""From whatever a decoder raises to a `PictureError` that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile

from PIL import Image

from edge.errors import PictureError, one_line
from edge.media.limits import ENDS_EARLY, NO_MEMORY, TOO_MANY_PIXELS


@contextmanager
def as_picture_errors() -> Iterator[None]:
    try:
        yield
    except PictureError:
        raise
    except Exception as error:  # Damaged files make the decoders raise almost anything.
        raise PictureError(_cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"the file cannot be read: {error.strerror.lower()}"
    if isinstance(error, Image.DecompressionBombError):
        return TOO_MANY_PIXELS
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if isinstance(error, BadZipFile):
        return f"the zip file is damaged ({one_line(error)[:200]})"
    if isinstance(error, EOFError) or "truncated" in str(error).lower():
        return ENDS_EARLY
    if "unsupported" in str(error).lower():
        return f"the picture is damaged, or of a rare kind ({one_line(error)})"
    return f"the picture is damaged ({one_line(error)})"
