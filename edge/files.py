"""Atomic writes, and EdgeVeil's folders."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    chosen = os.environ.get("EDGEVEIL_CACHE")
    return Path(chosen or platformdirs.user_cache_dir("edgeveil", appauthor=False))


def data_folder() -> Path:
    chosen = os.environ.get("EDGEVEIL_DATA")
    return Path(chosen or platformdirs.user_data_dir("edgeveil", appauthor=False)).absolute()


def write_whole(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """No file is replaced until all the new ones are on the disk."""
    with ExitStack() as stack:
        for path, content in reversed(list(files.items())):
            stack.enter_context(replacing(path)).write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which then takes the place and the permissions of `path`."""
    partial = path.parent / f"{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        with suppress(OSError):
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def remove_partials(folder: Path) -> None:
    """Those that a killed process left."""
    for partial in folder.glob("[0-9a-f]" * 32 + ".part"):
        partial.unlink(missing_ok=True)
