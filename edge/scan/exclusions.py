"""What `--exclude` leaves out, and the scan's own files."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from unicodedata import normalize


class Exclusions:
    def __init__(self, globs: Iterable[str] = (), own_files: Collection[Path] = ()) -> None:
        self.globs = tuple(globs)
        patterns = [fnmatch.translate(_plain(glob).removeprefix("./")) for glob in self.globs]
        self._pattern = re.compile("|".join(patterns)) if patterns else None
        self._own = {os.path.realpath(path) for path in own_files}
        self._own_names = {path.name for path in own_files}

    def has(self, top: str, path: str) -> bool:
        """A glob may give the name, the path below `top`, or the whole path."""
        name = os.path.basename(path)
        if name in self._own_names and os.path.realpath(path) in self._own:
            return True
        if not self._pattern:
            return False
        whole = os.path.abspath(path)
        below = path[len(top) :].lstrip("/" + os.sep)
        as_typed = os.path.join(os.path.basename(top.rstrip("/" + os.sep)), below)
        ways = (name, below, as_typed, os.path.normpath(path), whole)
        return any(self._pattern.match(_plain(way)) for way in ways)


def _plain(text: str) -> str:
    """macOS stores accents apart from their letters, and Windows ignores case."""
    return normalize("NFC", os.path.normcase(text)).replace(os.sep, "/").rstrip("/")


NOTHING_EXCLUDED = Exclusions()
