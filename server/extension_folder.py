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
_MANIFEST = "manifest.json"


@cache
def extension_folder() -> Path:
    if not EXTENSION_FOLDER.with_name("pyproject.toml").exists():
        with suppress(OSError):  # A container may have nowhere to write.
            return copy_extension(data_folder() / "extension")
    return EXTENSION_FOLDER


def copy_extension(copy: Path) -> Path:
    """It writes only what differs. A browser may be using the folder, so that stays throughout.

    EDGEVEIL_DATA may name a folder with the user's own files, so only what it copied is removed.
    """
    record = copy.with_name("edgeveil-extension-files.txt")
    if _is_anothers(copy):
        return copy_extension(copy.with_name(f"edgeveil-{copy.name}"))
    earlier = record.read_text("utf-8", "replace") if record.exists() else ""
    names = _files_in(EXTENSION_FOLDER)
    # The manifest is first, so that a copy that was cut short is still known by it.
    for name in sorted(names, key=lambda name: name != _MANIFEST):
        content = (EXTENSION_FOLDER / name).read_bytes()
        if not (copy / name).is_file() or (copy / name).read_bytes() != content:
            write_whole(copy / name, content)
    for name in (_files_in(copy) & set(earlier.splitlines())) - names:
        (copy / name).unlink()
    if (listed := "\n".join(sorted(names))) != earlier:
        write_whole(record, listed.encode())
    return copy


def _is_anothers(copy: Path) -> bool:
    manifest = copy / _MANIFEST
    if manifest.is_file():
        return b'"EdgeVeil"' not in manifest.read_bytes()
    return bool(_files_in(copy))


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
