"""Progress on standard error: a line, or a bar."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from edge.cli.reports import printable

Item = TypeVar("Item")


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def with_progress(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    """Pass `items` on while a bar counts them. Lines printed meanwhile appear above it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as bar:
        yield from bar.track(items, total, description=title)
