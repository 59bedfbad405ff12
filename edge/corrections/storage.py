"""The corrections file. See docs/formats.md."""

import json
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge.corrections.correction import Correction
from edge.corrections.matching import Corrections
from edge.errors import EdgeVeilError
from edge.files import write_whole
from edge.parallel import reset_after_fork

_FORMAT = "edgeveil-corrections"
# The second is the extension's export.
_VERSIONS = {_FORMAT: 1, "edgeveil-backup": 3}


class CorrectionsFile:
    """Raises `EdgeVeilError` if it cannot be read. With `may_be_new`, it need not exist yet."""

    def __init__(self, path: str | os.PathLike[str], *, may_be_new: bool = False) -> None:
        self.path, self._may_be_new = Path(path).absolute(), may_be_new
        self.after_fork()
        reset_after_fork(self)
        self.revision = self._revision()
        """Changes with the file."""
        self._corrections = Corrections(self._read()[1])

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def current(self) -> Corrections:
        """While the file is missing or damaged, as in the middle of an edit, the last ones hold."""
        with self._lock:
            if (revision := self._revision()) != self.revision:
                with suppress(EdgeVeilError):
                    self._corrections = Corrections(self._read()[1])
                self.revision = revision
            return self._corrections

    def change(self, by_content: Mapping[str, Correction | None]) -> None:
        """Replaces, or with None removes, the corrections for the files with these hashes."""
        with self._lock:
            document, entries = self._read()
            entries = [one for one in entries if one.identity.sha256 not in by_content]
            entries += filter(None, by_content.values())
            document["version"] = _VERSIONS[document["format"]]
            document["corrections"] = [one.to_dict() for one in entries]
            write_whole(self.path.resolve(), f"{json.dumps(document)}\n".encode())
            self._corrections, self.revision = Corrections(entries), self._revision()

    def _revision(self) -> str:
        try:
            status = os.stat(self.path)
        except OSError:
            return ""
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"

    def _read(self) -> tuple[dict[str, Any], list[Correction]]:
        if self._may_be_new and not os.path.lexists(self.path):
            return {"format": _FORMAT}, []
        try:
            document = json.loads(self.path.read_bytes())
            newest = _VERSIONS[document["format"]]
        except OSError as error:
            cause = str(error.strerror).lower()
            raise EdgeVeilError(f"cannot read the corrections {self.path}: {cause}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise EdgeVeilError(
                f"{self.path} is neither corrections from edge-review nor the extension's export"
            ) from error
        if document.get("version") not in range(1, newest + 1):
            raise EdgeVeilError(f"{self.path} has an unknown format version: upgrade EdgeVeil")
        try:
            return document, list(map(Correction.from_dict, document.get("corrections", [])))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise EdgeVeilError(f"the corrections in {self.path} are damaged") from error
