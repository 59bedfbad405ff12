"""Finding the pictures inside a picture."""

from edge.media.panels.finding import find_panels, load_finder

__all__ = ["find_panels", "load_finder"]
