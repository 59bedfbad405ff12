"""`edge-infer --redact`."""

from pathlib import Path

from edge.classifier import Classifier
from edge.errors import PictureError
from edge.redact import Redactor
from edge.result import Result
from edge.terminal.progress import say


class Copier:
    def __init__(self, folder: Path, paths: list[str], classifier: Classifier) -> None:
        self._redactor = Redactor(folder, paths, classifier)
        self._folder, self._written, self.failed = folder, 0, 0

    def add(self, result: Result) -> None:
        if not (result.flagged and result.verdict):
            return
        try:
            self._redactor.copy(result)
            self._written += 1
        except PictureError as error:
            self.failed += 1
            say(f"There is no blurred copy of {result.path}: {error}.")

    def summary(self) -> str:
        copies = "copy is" if self._written == 1 else "copies are"
        return f"{self._written:,} blurred {copies} in {self._folder}."
