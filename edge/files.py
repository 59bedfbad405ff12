"""Writing a file so that nobody ever finds half of it."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """No file is replaced until all the new ones are on the disk."""
    partials = {path: path.parent / f"{uuid.uuid4().hex}.part" for path in files}
    try:
        for path, partial in partials.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(files[path])
        for path, partial in partials.items():
            partial.replace(path)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def remove_partials(folder: Path) -> None:
    """Those that a killed process left."""
    for partial in folder.glob("[0-9a-f]" * 32 + ".part"):
        partial.unlink(missing_ok=True)
