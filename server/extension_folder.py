"""Where the browser extension lies.

A browser knows an unpacked extension by its folder, and forgets its settings if that changes. An
install's own folder goes with an upgrade, so the browser is given a copy among the user's data.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from edge.files import data_folder, write_whole

EXTENSION_FOLDER = Path(__file__).resolve().parent.with_name("extension")
"""Beside this package, in a checkout and when installed."""


@cache
def extension_folder() -> Path:
    if not EXTENSION_FOLDER.with_name("pyproject.toml").exists():
        with suppress(OSError):  # A container may have nowhere to write.
            return copy_extension(data_folder() / "extension")
    return EXTENSION_FOLDER


def copy_extension(copy: Path) -> Path:
    """It writes only what differs. A browser may be using the folder, so that stays throughout."""
    names = _files_in(EXTENSION_FOLDER)
    for name in names:
        content = (EXTENSION_FOLDER / name).read_bytes()
        if not (copy / name).is_file() or (copy / name).read_bytes() != content:
            write_whole(copy / name, content)
    # Chromium keeps its own files in `_metadata`.
    for name in _files_in(copy) - names:
        if name.parts[0] != "_metadata":
            (copy / name).unlink()
    return copy


def _files_in(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
