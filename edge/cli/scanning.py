"""Going through the paths that `edge-infer` was given."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from edge.classifier import Classifier
from edge.cli import reports
from edge.cli.copying import Copier
from edge.errors import EdgeVeilError
from edge.result import Outcomes, Result
from edge.scan.inputs import STDIN, Input, count_inputs, list_inputs
from edge.scan.records import Format, record_writer
from edge.scan.resuming import resumed
from edge.terminal.progress import FileBars, say, with_progress

if TYPE_CHECKING:
    from edge.scan.ray_scan import RayClassifier


@dataclass
class Scan:
    classifier: "Classifier | RayClassifier"
    paths: list[str]
    copier: Copier | None

    def print(self, format: Format | None) -> Outcomes:
        write = format and record_writer(format)
        report = (lambda result: write(result.to_dict())) if write else reports.table_report()
        outcomes = Outcomes()
        with closing(self._judged(list_inputs(self.paths))) as results:
            for result in results:
                report(result if result.path is not None else replace(result, path=STDIN))
                outcomes[result.outcome] += 1
        return outcomes

    def resume(self, file: Path, format: Format | None, explain: bool) -> Outcomes:
        with resumed(file, format, self.classifier.model_id(), self.classifier.policy) as scan:
            if explain and scan.format == "csv":
                raise EdgeVeilError(f"--explain goes with JSON lines, and {file} is CSV")
            if earlier := scan.outcomes().total():
                say(f"Going on after the {earlier:,} files in {file}.")
            remaining = scan.remaining(self.paths, also_flagged=self.copier is not None)
            with closing(self._judged(remaining, lambda: scan.kept)) as results:
                for result in results:
                    scan.add(result)
            if scan.cleared:
                say(f"{scan.cleared:,} files that were flagged before now pass.")
            if outdated := scan.count_outdated():
                say(
                    f"{outdated:,} records are from another model or version, and were kept as "
                    "they are: their files were not among those given, or have gone."
                )
            return scan.outcomes()

    def _judged(
        self, inputs: Iterable[Input], skipped: Callable[[], int] = lambda: 0
    ) -> Generator[Result, None, None]:
        bars = FileBars() if sys.stderr.isatty() else None
        results = self.classifier.classify_many(inputs, progress=bars.update if bars else None)
        with closing(results):
            counted: Iterator[Result] = results
            if bars:
                total = partial(count_inputs, self.paths)
                counted = with_progress(results, total, "Judging", skipped, bars)
            for result in counted:
                yield result
                if self.copier:
                    self.copier.add(result)
