"""Progress on standard error: a line, or a bar."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, TypeVar

from edge.terminal.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

Item = TypeVar("Item")

_LONGEST_NAME = 24


def say(line: str) -> None:
    with suppress(OSError):  # A remark that cannot be written must not change the exit status.
        print(printable(line), file=sys.stderr, flush=True)


class FileBars:
    """A bar for each long file that is in progress. Any thread may update it."""

    def __init__(self) -> None:
        self.bar: Progress | None = None
        self._tasks: dict[str | None, TaskID] = {}

    def update(self, path: str | None, share: float) -> None:
        from rich.markup import escape

        if not self.bar:
            return
        if share < 1 and path not in self._tasks:
            name = printable(os.path.basename(path or "-"))[-_LONGEST_NAME:]
            self._tasks[path] = self.bar.add_task(escape(name), total=100)
        if share < 1 and (task := self._tasks.get(path)) is not None:
            self.bar.update(task, completed=100 * share)
        elif (task := self._tasks.pop(path, None)) is not None:
            self.bar.remove_task(task)


def with_progress(
    items: Iterable[Item],
    total: int | Callable[[], int],
    title: str,
    skipped: Callable[[], int] = lambda: 0,
    within: FileBars | None = None,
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
        if within:
            within.bar = bar
        if callable(total):
            Thread(target=lambda: bar.update(task, total=total()), daemon=True).start()
        for done, item in enumerate(items, 1):
            yield item
            bar.update(task, completed=done + skipped())
