"""`edge-infer`."""

import dataclasses
import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Protocol

import typer
from typer.core import TyperCommand

from edge.classifier import Classifier
from edge.cli import options, reports
from edge.cli.progress import say, with_progress
from edge.errors import EdgeVeilError
from edge.policy import NUDITY_WARNING, Policy
from edge.result import Result
from edge.scanning.inputs import STDIN, Input, count_inputs, list_inputs
from edge.scanning.resuming import Format, resumed

app = options.new_app()

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[\w.:\[\]-]+:\d+")


class _Judge(Protocol):
    policy: Policy
    covert_off: str | None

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
    tally = reports.Tally()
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
        inputs = list_inputs(paths)
        if resume:
            scan = stack.enter_context(resumed(resume, format, partial(_recount, judge, tally)))
            if explain and scan.format == "csv":
                raise EdgeVeilError(f"--explain goes with JSON lines, and {resume} is CSV")
            report, inputs = scan.report, scan.remaining(list_inputs(scan.spelled(paths)))
            if tally.counts:
                say(f"Going on after the {tally.counts.total():,} files in {resume}.")
        elif format:
            report = reports.jsonl_report() if jsonl else reports.csv_report()
        else:
            report = reports.table_report()
        results = judge.classify_many(inputs)
        if sys.stderr.isatty():
            total = partial(count_inputs, paths)
            results = with_progress(results, total, "Judging", tally.counts.total())
        for result in results:
            report(result if result.path is not None else dataclasses.replace(result, path=STDIN))
            tally.add(result)

    for_people = resume or not format
    if not tally.counts:
        say("No files were found.")
    elif resume or (for_people and tally.counts.total() > 1):
        say(str(tally))
    if tally.any_covert and for_people:
        say(reports.COVERT_MEANING)
    if fail_on_flagged and tally.counts["flagged"]:
        raise typer.Exit(3)
    raise typer.Exit(1 if tally.counts["unreadable"] else 0)


def _start_judge(choices: dict[str, Any], ray: str | None, stack: ExitStack) -> _Judge:
    if ray is None:
        return Classifier(**choices)
    from edge.scanning.ray_instance import connected

    stack.enter_context(connected(ray))
    from edge.scanning.ray_scan import RayClassifier  # Ray is imported only once it is set up.

    return RayClassifier(choices)


def _recount(judge: _Judge, tally: reports.Tally, earlier: Result) -> None:
    """An earlier record counts toward the exit status, if today's options would give it too."""
    if (scores := earlier.scores) and (
        judge.policy.decide(scores) != (earlier.verdict, earlier.flagged)
        or (scores.covert is None) != bool(judge.covert_off)
    ):
        raise EdgeVeilError(
            f"cannot resume: {earlier.path} was judged with another strictness, threshold or "
            "covert setting. Give the same options as before, or another file"
        )
    tally.add(earlier)
