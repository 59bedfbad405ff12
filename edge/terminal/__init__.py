"""What all the commands share."""

from edge.terminal.app import App
from edge.terminal.options import (
    NoSecondOpinionOption,
    SecondOpinionOption,
    WeightsOption,
    second_opinion_choice,
    with_options,
)
from edge.terminal.progress import say, with_progress
from edge.terminal.text import printable

__all__ = [
    "App",
    "NoSecondOpinionOption",
    "SecondOpinionOption",
    "WeightsOption",
    "printable",
    "say",
    "second_opinion_choice",
    "with_options",
    "with_progress",
]
