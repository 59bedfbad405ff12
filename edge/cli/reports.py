"""Results as a table for people, written line by line, and their summary."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import typer

from edge.covert import attributes
from edge.result import Explanation, Outcome, Outcomes, Result
from edge.scan.records import Format, record_writer
from edge.scan.resuming import Change
from edge.terminal.text import printable

Report = Callable[[Result], None]

_MOST_SEGMENTS = 10

COVERT_MEANING = (
    "covert: looks like hidden-camera or surveillance footage. It says nothing about consent."
)


def report_as(format: Format | None) -> Report:
    if format is None:
        return _table_report()
    write = record_writer(format)
    return lambda result: write(result.to_dict())


def _table_report() -> Report:
    typer.secho(f"{'VERDICT':<10}  FLAGGED   NSFW  EXPLICIT  SUGGESTIVE  COVERT  PATH", bold=True)
    on_terminal = sys.stdout.isatty()

    def write(result: Result) -> None:
        if result.status == "skipped":
            return
        if result.scores is None:
            colour = "magenta"
            blanks = f"{'-':>5}  {'-':>8}  {'-':>10}  {'-':>6}"
            rest = f"{'yes':<7}  {blanks}  {result.path}: {result.error}"
        else:
            colour = "red" if result.flagged else "green" if result.verdict == "safe" else "yellow"
            one = result.scores
            scores = f"{one.nsfw:.3f}  {one.explicit:>8.3f}  {one.suggestive:>10.3f}"
            covert = "-" if result.scores.covert is None else f"{result.scores.covert:.3f}"
            rest = f"{'yes' if result.flagged else 'no':<7}  {scores}  {covert:>6}  {result.path}"
            rest += f": {result.error}" if result.error else ""
            rest += " (by a correction)" if result.decided_by == "correction" else ""
        verdict = f"{result.verdict or 'error':<10}"
        if on_terminal:
            verdict = typer.style(verdict, fg=colour)
        # Not typer.echo, which would write past the progress bar and over it.
        reasons = [printable(line) for line in _where(result)]
        reasons += _explained(result.explanation) if result.explanation else []
        print(f"{verdict}  {printable(rest)}", *reasons, sep="\n", flush=True)

    return write


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def _where(result: Result) -> list[str]:
    """The part and the segments that were flagged."""
    if not (result.flagged and result.verdict):
        return []
    segments, indent = result.segments or (), " " * 12
    lines = [f"{indent}in {result.part}"] if result.part else []
    for one in segments[:_MOST_SEGMENTS]:
        span = f"{clock_time(one.start)} to {clock_time(one.end or 0)}"
        lines.append(f"{indent}{span}  {one.verdict} {one.score:.3f}")
    if (more := len(segments) - _MOST_SEGMENTS) > 0:
        lines.append(f"{indent}and {more:,} more, which --jsonl lists")
    return lines


def _explained(explanation: Explanation) -> list[str]:
    """Log-odds, the largest first."""
    lines = [f"  {explanation.base:+6.2f}  a regular photo's covert log-odds"]
    for kernel, share in sorted(explanation.kernels.items(), key=lambda item: -abs(item[1])):
        lines.append(f"  {share:+6.2f}  {printable(kernel)}")
        if kernel == attributes.KERNEL:
            for name, one in sorted(explanation.attributes.items(), key=lambda i: -abs(i[1].share)):
                lines.append(f"          {one.share:+6.2f}  {name}: {one.value:.2f}")
    return lines


def news(changes: Counter[Change]) -> Iterator[str]:
    """What a resumed scan found different."""
    words: dict[Change, str] = {name: name for name in ("new", "changed", "moved", "removed")}
    words |= {"flagged": "newly flagged", "cleared": "no longer flagged"}
    counts = [f"{changes[name]:,} {word}" for name, word in words.items() if changes[name]]
    yield f"Since the last scan: {', '.join(counts) or 'nothing is new'}."
    if count := changes["away"]:
        yield f"Kept, since their drive or folder is not there: {count:,}."
    if count := changes["outdated"]:
        yield (
            f"Kept as another model, version or threshold left them: {count:,}. Their files are "
            "not there, or not among those given."
        )


class Summary(NamedTuple):
    flagged: int
    passed: int
    unreadable: int
    skipped: int

    @classmethod
    def of(cls, outcomes: Outcomes) -> "Summary":
        unreadable = outcomes[Outcome(None, True, "error")]
        skipped = outcomes[Outcome(None, False, "skipped")]
        passed = sum(count for outcome, count in outcomes.items() if not outcome.flagged) - skipped
        return cls(outcomes.total() - passed - unreadable - skipped, passed, unreadable, skipped)

    def __str__(self) -> str:
        counts = {kind: n for kind, n in self._asdict().items() if n or kind != "skipped"}
        return ", ".join(f"{count} {kind}" for kind, count in counts.items())
