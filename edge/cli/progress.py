"""Progress on standard error: a line, or a bar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import TypeVar

from edge.cli.reports import printable

Item = TypeVar("Item")


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def with_progress(
    items: Iterable[Item], total: int | Callable[[], int], title: str, done: int = 0
) -> Iterator[Item]:
    """Pass `items` on while a bar counts them. Lines printed meanwhile appear above it.

    A `total` that has yet to be counted holds nothing up.
    """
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
        task = bar.add_task(title, total=None if callable(total) else total, completed=done)
        if callable(total):
            Thread(target=lambda: bar.update(task, total=total()), daemon=True).start()
        for item in items:
            yield item
            bar.advance(task)
