"""What all the commands share."""

from edge.terminal.app import App
from edge.terminal.options import WeightsOption, with_options
from edge.terminal.progress import say, with_progress
from edge.terminal.text import printable

__all__ = ["App", "WeightsOption", "printable", "say", "with_options", "with_progress"]
