"""Going through an archive of any size: listing it, resuming, and sharing it out on Ray."""

from edge.scan.inputs import list_files

__all__ = ["list_files"]
