"""Listing pictures that are sorted into a folder for each class."""

from collections.abc import Collection, Iterator
from pathlib import Path

from PIL import Image

from edge.scan import list_files
from edge.terminal import say
from export.data.names import plain_name


def subfolders(folder: Path, ours: Collection[Path]) -> list[Path]:
    """Less those that hold the run's own files, `ours`, and no picture."""
    own = {above for path in ours for above in (path.resolve(), *path.resolve().parents)}
    found = (path for path in sorted(folder.iterdir()) if path.is_dir() and not _hidden(path.name))
    return [path for path in found if path.resolve() not in own or _has_pictures(path)]


def grouped_files(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file with its group: the folder that it lies in within this one, or else itself."""
    for file in list_files(folder):
        if not isinstance(file, str):
            say(f"Left out {file.path}: {file.error}")
            continue
        parts = Path(file).relative_to(folder.absolute()).parts
        if not any(map(_hidden, parts)):
            path = str(folder.joinpath(*parts))
            # One camera may have a folder in each class. Files that share a name share no more.
            yield path, f"folder {plain_name(parts[0])}" if len(parts) > 1 else f"file {path}"


def loose_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if path.is_file() and not _hidden(path.name)]


def _has_pictures(folder: Path) -> bool:
    suffixes = Image.registered_extensions()
    return any(path.suffix.lower() in suffixes for path in folder.rglob("*"))


def _hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
