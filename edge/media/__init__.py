"""From bytes to frames and views."""

from edge.media.files import WatchedFile
from edge.media.formats import format_of
from edge.media.frames import open_image, read_frames
from edge.media.previews import preview
from edge.media.resizing import squash
from edge.media.sources import Source
from edge.media.views import read_view, read_views

__all__ = [
    "Source",
    "WatchedFile",
    "format_of",
    "open_image",
    "preview",
    "read_frames",
    "read_view",
    "read_views",
    "squash",
]
