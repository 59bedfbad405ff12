"""Progress on standard error: a line, or a bar."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from threading import Thread
from typing import TypeVar

from edge.terminal.text import printable

Item = TypeVar("Item")


def say(line: str) -> None:
    with suppress(OSError):  # A remark that cannot be written must not change the exit status.
        print(printable(line), file=sys.stderr, flush=True)


def with_progress(
    items: Iterable[Item],
    total: int | Callable[[], int],
    title: str,
    skipped: Callable[[], int] = lambda: 0,
) -> Iterator[Item]:
    """Pass `items` on while a bar counts them. Lines printed meanwhile appear above it.

    A callable `total` is counted in another thread. `skipped` says how many of it never come.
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
        task = bar.add_task(title, total=None if callable(total) else total)
        if callable(total):
            Thread(target=lambda: bar.update(task, total=total()), daemon=True).start()
        for done, item in enumerate(items, 1):
            yield item
            bar.update(task, completed=done + skipped())
