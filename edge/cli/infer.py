"""`edge-infer`."""

import io
import os
import re
import sys
import warnings
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from edge.classifier import Classifier
from edge.cli import reports
from edge.cli.copying import Copier
from edge.cli.live import watch
from edge.cli.scanning import Scan
from edge.errors import EdgeVeilError
from edge.installation import as_command, formats_advice, has_extra, install_command
from edge.media.video.addresses import is_address
from edge.options import Options
from edge.policy import NUDITY_WARNING
from edge.scan.exclusions import Exclusions
from edge.scan.inputs import STDIN, Listing
from edge.scan.locks import locked_standard_output
from edge.scan.records import Format
from edge.scan.scan_file import corrections_beside, quarantine_beside
from edge.terminal.app import App
from edge.terminal.options import with_options
from edge.terminal.progress import say

if TYPE_CHECKING:
    from edge.scan.ray_scan import RayClassifier

app = App()

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[\w.:\[\]-]+:\d+")


class _Command(TyperCommand):
    def main(self, *arguments: Any, **settings: Any) -> Any:  # noqa: ANN401
        """On Windows, Typer expands wildcards. Joined to its option, a glob matches no file."""
        while "--exclude" in sys.argv[: sys.argv.index("--") if "--" in sys.argv else -1]:
            at = sys.argv.index("--exclude")
            sys.argv[at : at + 2] = ["=".join(sys.argv[at : at + 2])]
        return super().main(*arguments, **settings)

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
    cls=_Command,
    epilog="Exit status: 0 all were read, 1 some were not, 2 it could not finish, 3 flagged.",
)
@with_options()
def infer(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH", help="Files, folders, or - for standard input."),
    ],
    options: Options,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="One JSON object per file.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="One CSV row per file.")] = False,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the records in FILE, and bring them up to date."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Leave out files and folders by name or path. Repeatable."
        ),
    ] = None,
    only_flagged: Annotated[
        bool, typer.Option("--only-flagged", help="Print only what is flagged or unreadable.")
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Run on Ray: at HOST:PORT or auto, or else here."),
    ] = None,
    live: Annotated[
        bool,
        typer.Option("--live", help="Watch PATH: an RTSP or HTTP address, a camera, or -."),
    ] = False,
    redact: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write a blurred copy of each flagged photo or video."),
    ] = None,
    fail_on_flagged: Annotated[
        bool, typer.Option("--fail-on-flagged", help="Exit with 3 if a picture is flagged.")
    ] = False,
) -> None:
    """Score pictures, videos and documents for explicit content and for looking covertly taken."""
    if jsonl and csv:
        raise typer.BadParameter("choose --jsonl or --csv, not both")
    if options.explain and csv:
        raise typer.BadParameter("--explain goes with the table or --jsonl, not --csv")
    if STDIN in paths and (resume or ray or redact):
        raise typer.BadParameter(
            "--resume, --ray and --redact take files and folders, not standard input"
        )
    if live and (len(paths) > 1 or csv or resume or ray or redact or options.corrections):
        raise typer.BadParameter(
            "--live takes one source and no --csv, --resume, --ray, --redact or --corrections"
        )
    if not live and any(is_address(path) and not os.path.lexists(path) for path in paths):
        raise typer.BadParameter("an address needs --live, and must be a video stream's")
    if sys.__stdout__ is None and not resume:
        raise EdgeVeilError("standard output is closed, so the results would be lost")
    warnings.filterwarnings("ignore", module="PIL")  # Its warnings about metadata name no file.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")

    format: Format | None = "jsonl" if jsonl else "csv" if csv else None
    if resume and not options.corrections and corrections_beside(resume).exists():
        options = replace(options, corrections=corrections_beside(resume))
        say(f"Applying the corrections in {options.corrections}.")
    own_files = [resume, corrections_beside(resume), quarantine_beside(resume)] if resume else []
    # A single file's verdict is wanted at once, and fingerprints take long to set up.
    is_for_review = bool(resume or (format and (len(paths) > 1 or os.path.isdir(paths[0]))))
    listing = Listing(paths, Exclusions(exclude or (), own_files), is_for_review)
    with ExitStack() as stack:
        if (only_flagged or not resume) and not stack.enter_context(locked_standard_output()):
            raise EdgeVeilError("standard output is a file that another scan is resuming")
        classifier = _start_classifier(options, ray, stack)
        if classifier.covert_off and options.covert and not jsonl:
            say(f"There is no covert score: {classifier.covert_off}.")
        if classifier.second_opinion_off:
            say(f"There is no second opinion: {classifier.second_opinion_off}.")
        if not classifier.policy.flags_suggestive:
            say(NUDITY_WARNING)
        if live:
            if not has_extra("formats"):
                raise EdgeVeilError(f"--live needs an extra: {install_command('formats')}")
            assert isinstance(classifier, Classifier)
            raise typer.Exit(watch(classifier, paths[0], jsonl, fail_on_flagged))
        copier = None
        if redact:
            own = classifier if isinstance(classifier, Classifier) else Classifier(options)
            copier = Copier(redact, paths, own)
        scan = Scan(classifier, listing, copier, only_flagged)
        outcomes = scan.resume(resume, format, options) if resume else scan.print(format)

    summary, for_people = reports.Summary.of(outcomes), resume or not format
    if not outcomes:
        say("No files were found.")
    elif resume or (for_people and (outcomes.total() > 1 or summary.skipped or only_flagged)):
        if resume and summary.flagged:
            is_beside = options.corrections in (None, corrections_beside(resume))
            shared = [] if is_beside else ["--corrections", str(options.corrections)]
            review = as_command(["edge-review", str(resume), *shared])
            say(f"To go through what is flagged: {review}")
        say(str(summary))
    if for_people and any(verdict == "covert" for verdict, *_ in outcomes):
        say(reports.COVERT_MEANING)
    if summary.unreadable and not has_extra("formats"):
        say(formats_advice())
    if copier:
        say(copier.summary())
    if fail_on_flagged and summary.flagged:
        raise typer.Exit(3)
    failed = any(outcome.status == "error" for outcome in outcomes) or (copier and copier.failed)
    raise typer.Exit(1 if failed else 0)


def _start_classifier(
    options: Options, ray: str | None, stack: ExitStack
) -> "Classifier | RayClassifier":
    if ray is None:
        return Classifier(options)
    from edge.scan.ray_instance import connected

    stack.enter_context(connected(ray))
    from edge.scan.ray_scan import RayClassifier  # Ray is imported only once it is set up.

    return RayClassifier(options)
