"""Going through an archive of any size: listing it, resuming, and sharing it out on Ray."""

from edge.scan.absence import has_been_removed
from edge.scan.inputs import list_files
from edge.scan.locks import try_lock
from edge.scan.reading import RecordReader
from edge.scan.scan_file import check_relative_paths, corrections_beside, quarantine_beside

__all__ = [
    "RecordReader",
    "check_relative_paths",
    "corrections_beside",
    "has_been_removed",
    "list_files",
    "quarantine_beside",
    "try_lock",
]
