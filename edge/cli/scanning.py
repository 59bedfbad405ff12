"""Going through the paths that `edge-infer` was given."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from edge.classifier import Classifier
from edge.cli import reports
from edge.cli.copying import Copier
from edge.corrections import Corrections, CorrectionsFile
from edge.errors import EdgeVeilError
from edge.options import Options
from edge.result import Outcomes, Result
from edge.scan.inputs import STDIN, Input, Listing
from edge.scan.records import Format
from edge.scan.resuming import Rescan
from edge.scan.scan_file import opened
from edge.scan.standard import Standard
from edge.terminal.progress import FileBars, say, with_progress

if TYPE_CHECKING:
    from edge.scan.ray_scan import RayClassifier


@dataclass
class Scan:
    classifier: "Classifier | RayClassifier"
    listing: Listing
    copier: Copier | None
    only_flagged: bool

    def print(self, format: Format | None) -> Outcomes:
        report, outcomes = reports.report_as(format), Outcomes()
        with closing(self._judged(self.listing)) as results:
            for result in results:
                if result.flagged or not self.only_flagged:
                    report(result if result.path is not None else replace(result, path=STDIN))
                outcomes[result.outcome] += 1
        return outcomes

    def resume(self, path: Path, format: Format | None, options: Options) -> Outcomes:
        file = CorrectionsFile(options.corrections) if options.corrections else None
        corrections = file.current() if file else Corrections()
        standard = Standard(self.classifier.model_id(), self.classifier.policy, corrections)
        with opened(path, format) as scan:
            if options.explain and scan.format == "csv":
                raise EdgeVeilError(f"--explain goes with JSON lines, and {path} is CSV")
            rescan = Rescan(scan, self.listing, standard)
            if rescan.earlier_count:
                say(f"Bringing the {rescan.earlier_count:,} records in {path} up to date.")
            remaining = rescan.remaining(also_flagged=self.copier is not None)
            with closing(self._judged(remaining, lambda: rescan.kept)) as results:
                for result in results:
                    rescan.add(result)
            rescan.finish()
            if self.only_flagged:
                report = reports.report_as(format)
                for record in scan.store.records("flagged"):
                    report(Result.from_dict(record))
            for line in reports.news(rescan.changes) if rescan.earlier_count else ():
                say(line)
            return scan.store.outcomes()

    def _judged(
        self, inputs: Iterable[Input], skipped: Callable[[], int] = lambda: 0
    ) -> Generator[Result, None, None]:
        bars = FileBars() if sys.stderr.isatty() else None
        results = self.classifier.classify_many(inputs, progress=bars.update if bars else None)
        with closing(results):
            counted: Iterator[Result] = results
            if bars:
                counted = with_progress(results, self.listing.count, "Judging", skipped, bars)
            for result in counted:
                yield result
                if self.copier:
                    self.copier.add(result)
