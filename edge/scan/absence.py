"""Telling a file that was removed from one whose drive is not mounted."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def has_been_removed(
    path: str, device: int | None, is_known_folder: Callable[[Path], bool] = lambda folder: True
) -> bool:
    """The nearest folder above it must be on the `device` where the file was.

    A drive's number can change, so a known folder that is not empty will do too.
    """
    if not _is_missing(path):
        return False
    above = next((one for one in Path(path).absolute().parents if not _is_missing(one)), None)
    if above is not None:
        with suppress(OSError), os.scandir(above) as entries:
            return above.stat().st_dev == device or (is_known_folder(above) and any(entries))
    return False


def _is_missing(path: str | Path) -> bool:
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):
        pass
    return False
