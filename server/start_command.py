"""The command that starts this server again, for the extension to show while it is down."""

import os
import shutil
import sys
import sysconfig
from dataclasses import fields

from edge.options import Options

_FILES = ("model", "engine", "weights", "covert_model", "second_opinion", "corrections")


def start_command(options: Options) -> list[str] | None:
    """Its words, which work from any folder. None if `edge-serve` is not installed.

    The model and policy options are kept, or the advice would start a laxer filter.
    """
    return [program, *_arguments(options)] if (program := installed_program()) else None


def installed_program() -> str | None:
    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")):
        if program := shutil.which("edge-serve", path=folder):
            return os.path.abspath(program)
    return None


def _arguments(options: Options) -> list[str]:
    words = []
    for field in fields(options):
        value, name = getattr(options, field.name), field.name.replace("_", "-")
        if value == field.default:
            continue
        if isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        else:
            words += [f"--{name}", os.path.abspath(value) if field.name in _FILES else str(value)]
    return words
