"""The progress bar, on standard error."""

import sys
from collections.abc import Iterable, Iterator

from edge.result import Result


def with_progress(results: Iterable[Result], total: int) -> Iterator[Result]:
    """Pass `results` on while a bar counts them. Lines printed meanwhile appear above it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield from bar.track(results, total, description="Judging")
