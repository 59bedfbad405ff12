"""Reading memory use, and printing figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import typer


def photos_in(folders: Iterable[Path]) -> list[Path]:
    suffixes = (".jpg", ".jpeg", ".png")
    files = [f for folder in folders for f in folder.rglob("*") if f.suffix.lower() in suffixes]
    if not files:
        raise typer.BadParameter("there is no JPEG or PNG file there")
    return sorted(files)


def peak_megabytes(pid: int) -> float:
    """A process's highest resident memory so far. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def percentiles_ms(seconds: Sequence[float]) -> list[str]:
    """The median, p95 and p99."""
    return [f"{value * 1000:.2f}" for value in np.percentile(seconds, [50, 95, 99])]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
