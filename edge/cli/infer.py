"""`edge-infer`."""

import dataclasses
import io
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import typer

from edge.classifier import Classifier
from edge.cli import options, reports
from edge.cli.inputs import STDIN, list_inputs
from edge.cli.progress import with_progress
from edge.result import Result

app = options.new_app()


@app.command(epilog="Exit status: 0 all were read, 1 some were not, 2 nothing ran, 3 flagged.")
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
    weights: options.WeightsOption = None,
    threads: options.ThreadsOption = None,
    no_covert: options.NoCovertOption = False,
    covert_model: options.CovertModelOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what made up each covert score.")
    ] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="One JSON object per file.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="One CSV row per file.")] = False,
    fail_on_flagged: Annotated[
        bool, typer.Option("--fail-on-flagged", help="Exit with 3 if a picture is flagged.")
    ] = False,
) -> None:
    """Score pictures for explicit content and for looking covertly taken, on this machine."""
    if jsonl and csv:
        raise typer.BadParameter("choose --jsonl or --csv, not both")
    if explain and csv:
        raise typer.BadParameter("--explain goes with the table or --jsonl, not --csv")
    warnings.filterwarnings("ignore", module="PIL")  # Remarks on metadata that name no file.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")

    outcomes: Counter[str] = Counter()
    any_covert = False
    with options.exit_on_error():
        classifier = Classifier(
            model,
            engine=engine,
            precision=precision,
            strictness=strictness,
            threshold=threshold,
            weights=weights,
            threads=threads,
            covert=not no_covert,
            covert_model=covert_model,
            explain=explain,
        )
        if classifier.covert_off and not (no_covert or jsonl):
            print(f"There is no covert score: {classifier.covert_off}.", file=sys.stderr)
        start = (
            reports.jsonl_report if jsonl else reports.csv_report if csv else reports.table_report
        )
        report = start()
        for result in _judge(classifier, paths):
            report(result if result.path is not None else dataclasses.replace(result, path=STDIN))
            kind = "unreadable" if result.error else "flagged" if result.flagged else "passed"
            outcomes[kind] += 1
            any_covert |= result.verdict == "covert"

    if not outcomes:
        print("No files were found.", file=sys.stderr)
    elif not (jsonl or csv) and outcomes.total() > 1:
        print(reports.summary(outcomes), file=sys.stderr)
    if any_covert and not (jsonl or csv):
        print(reports.COVERT_MEANING, file=sys.stderr)
    if fail_on_flagged and outcomes["flagged"]:
        raise typer.Exit(3)
    raise typer.Exit(1 if outcomes["unreadable"] else 0)


def _judge(classifier: Classifier, paths: list[str]) -> Iterator[Result]:
    if not sys.stderr.isatty():
        return classifier.classify_many(list_inputs(paths))
    inputs = list(list_inputs(paths))
    return with_progress(classifier.classify_many(inputs), len(inputs), "Judging")
