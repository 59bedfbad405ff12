"""How every command starts and fails: one line on standard error, and status 2."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from edge.errors import EdgeVeilError
from edge.parallel import keep_opencv_to_one_thread
from edge.terminal.progress import say
from edge.version import VERSION


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"EdgeVeil {VERSION}")
        raise typer.Exit


def _with_version(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            is_eager=True,
            expose_value=False,
            callback=_print_version,
            help="Print the version.",
        ),
    ] = False,
) -> None:
    """Every command takes this one's option."""


class App(typer.Typer):
    def __init__(self) -> None:
        keep_opencv_to_one_thread()
        super().__init__(
            add_completion=False,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"]},
        )

    def command(self, *names: Any, **settings: Any) -> Callable[[Any], Any]:  # noqa: ANN401
        register = super().command(*names, **settings)
        return lambda function: register(_exit_on_error()(function))

    def __call__(self, *arguments: Any, **settings: Any) -> None:  # noqa: ANN401
        gc.freeze()  # The collector then skips the imported modules: 40 ms less at exit.
        # With None in its place, `print` would send standard error's lines to standard output.
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:
                setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):  # A path may not fit the code page.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with _exit_on_error():  # For what Typer itself prints, such as the help.
                command = typer.main.get_command(self)
                (shared := typer.Typer(add_completion=False)).command()(_with_version)
                command.params += typer.main.get_command(shared).params
                command(*arguments, **settings)
        finally:
            _drop_unwritable_output()


@contextmanager
def _exit_on_error() -> Iterator[None]:
    """For a wrong option, a model that cannot run, or output that cannot be written."""
    try:
        yield
        sys.stdout.flush()
    except (EdgeVeilError, OSError, ValueError) as error:
        if not isinstance(error, BrokenPipeError):  # `| head` expects a quiet end.
            say(f"error: {error}")
        sys.exit(2)


def _drop_unwritable_output() -> None:
    """Python would try it again at exit, print a warning and change the status to 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
