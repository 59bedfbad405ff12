"""Results as a table, JSON lines or CSV. Each is written line by line, as results come."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple
from typing import TextIO, cast
from unicodedata import normalize

import typer

from edge.covert import attributes
from edge.result import Explanation, Result, Scores, Verdict

Report = Callable[[Result], None]
"""Writes one result. Making a report writes its header."""

CSV_COLUMNS = ["path", "status", "verdict", "flagged", "explicit", "suggestive", "error", "covert"]
COVERT_MEANING = (
    "covert: looks like hidden-camera or surveillance footage. It says nothing about consent."
)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file name cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def jsonl_report(file: TextIO | None = None) -> Report:
    return lambda result: print(json.dumps(result.to_dict()), file=file, flush=True)


def csv_report(file: TextIO | None = None, *, header: bool = True) -> Report:
    if header:
        print(*CSV_COLUMNS, sep=",", file=file, flush=True)
    on_terminal = (file or sys.stdout).isatty()

    def write(result: Result) -> None:
        path = result.path or ""
        # A spreadsheet would run these as formulas. With "./" the path still leads to the file.
        if path != "-" and normalize("NFKC", path).lstrip().startswith(("=", "+", "-", "@")):
            path = f"./{path}"
        _, *scores, covert = astuple(result.scores) if result.scores else ("", "", "", "")
        flagged = str(result.flagged).lower()
        row = [path, result.status, result.verdict or "", flagged, *scores, result.error or ""]
        row.append("" if covert is None else covert)
        if on_terminal:
            row = [printable(cell) if isinstance(cell, str) else cell for cell in row]
        output = file or sys.stdout  # A progress bar replaces it.
        # Quoting all text keeps a name in one cell where the list separator is a semicolon.
        csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(row)
        output.flush()

    return write


def from_csv_row(row: list[str]) -> Result:
    path, status, verdict, flagged, explicit, suggestive, error, covert = row
    if status == "error":
        return Result(path, error=error)
    scores = Scores(float(explicit), float(suggestive), float(covert) if covert else None)
    return Result(path, cast(Verdict, verdict), json.loads(flagged.lower()), scores)


def table_report() -> Report:
    typer.secho(f"{'VERDICT':<10}  FLAGGED   NSFW  EXPLICIT  SUGGESTIVE  COVERT  PATH", bold=True)
    on_terminal = sys.stdout.isatty()

    def write(result: Result) -> None:
        if result.scores is None:
            colour = "magenta"
            rest = f"{'yes':<7}  {'-':>5}  {'-':>8}  {'-':>10}  {'-':>6}  {result.path}: {result.error}"
        else:
            colour = "red" if result.flagged else "green" if result.verdict == "safe" else "yellow"
            one = result.scores
            scores = f"{one.nsfw:.3f}  {one.explicit:>8.3f}  {one.suggestive:>10.3f}"
            covert = "-" if result.scores.covert is None else f"{result.scores.covert:.3f}"
            rest = f"{'yes' if result.flagged else 'no':<7}  {scores}  {covert:>6}  {result.path}"
        verdict = f"{result.verdict or 'error':<10}"
        if on_terminal:
            verdict = typer.style(verdict, fg=colour)
        # Not typer.echo, which would write past the progress bar and over it.
        reasons = _explained(result.explanation) if result.explanation else []
        print(f"{verdict}  {printable(rest)}", *reasons, sep="\n", flush=True)

    return write


def _explained(explanation: Explanation) -> list[str]:
    """Log-odds, the largest first."""
    lines = [f"  {explanation.base:+6.2f}  a regular photo's covert log-odds"]
    for kernel, share in sorted(explanation.kernels.items(), key=lambda item: -abs(item[1])):
        lines.append(f"  {share:+6.2f}  {printable(kernel)}")
        if kernel == attributes.KERNEL:
            for name, one in sorted(explanation.attributes.items(), key=lambda i: -abs(i[1].share)):
                lines.append(f"          {one.share:+6.2f}  {name}: {one.value:.2f}")
    return lines


class Tally:
    """How a scan's files came out."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.any_covert = False

    def add(self, result: Result) -> None:
        kind = "unreadable" if result.error else "flagged" if result.flagged else "passed"
        self.counts[kind] += 1
        self.any_covert |= result.verdict == "covert"

    def __str__(self) -> str:
        kinds = ("flagged", "passed", "unreadable")
        return ", ".join(f"{self.counts[kind]} {kind}" for kind in kinds)
