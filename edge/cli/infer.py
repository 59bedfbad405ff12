"""`edge-infer`."""

import dataclasses
import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Protocol

import typer
from typer.core import TyperCommand

from edge.classifier import Classifier
from edge.cli import reports
from edge.errors import EdgeVeilError
from edge.policy import NUDITY_WARNING, Policy
from edge.result import Outcomes, Result
from edge.scan.inputs import STDIN, Input, count_inputs, list_inputs
from edge.scan.records import Format, record_writer
from edge.scan.resuming import resumed
from edge.terminal import options
from edge.terminal.progress import say, with_progress

app = options.new_app()

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[\w.:\[\]-]+:\d+")


class _Judge(Protocol):
    policy: Policy
    covert_off: str | None
    model_id: str

    def classify_many(self, sources: Iterable[Input], /) -> Iterator[Result]: ...


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:  # noqa: ANN401
        """Typer has no option whose value may be left out."""
        ends = args.index("--") if "--" in args else len(args)
        if "--ray" in args[:ends]:
            at = args.index("--ray")
            after = "".join(args[at + 1 : at + 2])
            if not _RAY_ADDRESS.fullmatch(after) or os.path.exists(after):
                args = [*args[:at], "--ray=local", *args[at + 1 :]]
        return super().parse_args(ctx, args)


@app.command(
    cls=_Command, epilog="Exit status: 0 all were read, 1 some were not, 2 nothing ran, 3 flagged."
)
def infer(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH", help="Pictures, folders, or - for standard input."),
    ],
    model: options.ModelOption = None,
    engine: options.EngineOption = None,
    precision: options.PrecisionOption = "auto",
    strictness: options.StrictnessOption = "balanced",
    threshold: options.ThresholdOption = None,
    allow_suggestive: options.AllowSuggestiveOption = False,
    weights: options.WeightsOption = None,
    threads: options.ThreadsOption = None,
    no_covert: options.NoCovertOption = False,
    covert_model: options.CovertModelOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what made up each covert score.")
    ] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="One JSON object per file.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="One CSV row per file.")] = False,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the records to FILE, less those that it has."),
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Run on Ray: at HOST:PORT or auto, or else here."),
    ] = None,
    fail_on_flagged: Annotated[
        bool, typer.Option("--fail-on-flagged", help="Exit with 3 if a picture is flagged.")
    ] = False,
) -> None:
    """Score pictures for explicit content and for looking covertly taken, on this machine."""
    if jsonl and csv:
        raise typer.BadParameter("choose --jsonl or --csv, not both")
    if explain and csv:
        raise typer.BadParameter("--explain goes with the table or --jsonl, not --csv")
    if STDIN in paths and (resume or ray):
        raise typer.BadParameter("--resume and --ray take files and folders, not standard input")
    warnings.filterwarnings("ignore", module="PIL")  # Remarks on metadata that name no file.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")

    format: Format | None = "jsonl" if jsonl else "csv" if csv else None
    with options.exit_on_error(), ExitStack() as stack:
        choices = {
            "model": model,
            "engine": engine,
            "precision": precision,
            "strictness": strictness,
            "threshold": threshold,
            "allow_suggestive": allow_suggestive,
            "weights": weights,
            "threads": threads,
            "covert": not no_covert,
            "covert_model": covert_model,
            "explain": explain,
        }
        judge = _start_judge(choices, ray, stack)
        if judge.covert_off and not (no_covert or jsonl):
            say(f"There is no covert score: {judge.covert_off}.")
        if not judge.policy.flags_suggestive:
            say(NUDITY_WARNING)
        if resume:
            outcomes = _resume(judge, paths, resume, format, explain)
        else:
            outcomes = _scan(judge, paths, format)

    summary, for_people = reports.Summary.of(outcomes), resume or not format
    if not outcomes:
        say("No files were found.")
    elif resume or (for_people and outcomes.total() > 1):
        say(str(summary))
    if for_people and any(verdict == "covert" for verdict, _ in outcomes):
        say(reports.COVERT_MEANING)
    if fail_on_flagged and summary.flagged:
        raise typer.Exit(3)
    raise typer.Exit(1 if summary.unreadable else 0)


def _scan(judge: _Judge, paths: list[str], format: Format | None) -> Outcomes:
    write = format and record_writer(format)
    report = (lambda result: write(result.to_dict())) if write else reports.table_report()
    outcomes = Outcomes()
    for result in _with_bar(judge.classify_many(list_inputs(paths)), paths):
        report(result if result.path is not None else dataclasses.replace(result, path=STDIN))
        outcomes[result.verdict, result.flagged] += 1
    return outcomes


def _resume(
    judge: _Judge, paths: list[str], file: Path, format: Format | None, explain: bool
) -> Outcomes:
    with resumed(file, format, judge.model_id, judge.policy) as scan:
        if explain and scan.format == "csv":
            raise EdgeVeilError(f"--explain goes with JSON lines, and {file} is CSV")
        if earlier := scan.outcomes().total():
            say(f"Going on after the {earlier:,} files in {file}.")
        results = judge.classify_many(scan.remaining(paths))
        for result in _with_bar(results, paths, lambda: scan.kept):
            scan.add(result)
        if outdated := scan.count_outdated():
            say(
                f"{outdated:,} records are from another model or version, and were kept as they "
                "are: their files were not among those given, or have gone."
            )
        return scan.outcomes()


def _with_bar(
    results: Iterator[Result], paths: list[str], skipped: Callable[[], int] = lambda: 0
) -> Iterator[Result]:
    if not sys.stderr.isatty():
        return results
    return with_progress(results, partial(count_inputs, paths), "Judging", skipped)


def _start_judge(choices: dict[str, Any], ray: str | None, stack: ExitStack) -> _Judge:
    if ray is None:
        return Classifier(**choices)
    from edge.scan.ray_instance import connected

    stack.enter_context(connected(ray))
    from edge.scan.ray_scan import RayClassifier  # Ray is imported only once it is set up.

    return RayClassifier(choices)
