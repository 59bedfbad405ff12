"""How well fingerprints find copies: python -m benchmarks.corrections PHOTOS... [--manifest CSV]"""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import ImageOps

from edge import Classifier, open_image
from edge.corrections import MATCH_BITS
from edge.media.views import read_view
from harness.copies import (
    Comparison,
    Maker,
    compare,
    darkened,
    fingerprints,
    framed,
    groups_of,
    pillarboxed,
    shrunk,
    text_page,
)
from harness.measures import percentiles_ms, photos_in, print_table

_LOOKALIKES = 500
_SMALL_SIDE = 200


COPIES: dict[str, Maker] = {
    "Half size, WebP 60": lambda photo: shrunk(photo, format="WEBP"),
    "Half size, JPEG 30": lambda photo: shrunk(photo, quality=30),
    "Quarter size, JPEG 60": lambda photo: shrunk(photo, 4),
    "4 px cut from each side": lambda photo: ImageOps.crop(open_image(photo), 4),
}
LOOKALIKES: dict[str, Maker] = {
    "Between black bars": pillarboxed,
    "In one frame, filling 39%": lambda photo: framed(photo, 250),
    "In one frame, filling 25%": lambda photo: framed(photo, 200),
    "In one frame, filling 6%": lambda photo: framed(photo, 100),
    "At 15% brightness": lambda photo: darkened(photo, 0.15),
    "At 4% brightness": lambda photo: darkened(photo, 0.04),
    "Pages of small text": lambda photo: text_page(photo.name),
    "Pages of large text": lambda photo: text_page(photo.name, 40),
}


def _copies_row(name: str, comparison: Comparison) -> list[object]:
    bits = np.percentile(comparison.to_own, [50, 95], method="higher")
    return [name, *comparison.cells(), f"{comparison.found:.1%}", "{:.0f}, {:.0f}".format(*bits)]


def _milliseconds(classifier: Classifier, photos: Iterable[Path]) -> list[str]:
    seconds = []
    for photo in photos:
        pixels = read_view(photo, classifier.description)
        start = time.perf_counter()
        classifier.fingerprinter().start(pixels)()
        seconds.append(time.perf_counter() - start)
    return percentiles_ms(seconds)


def main(
    folders: list[Path],
    manifest: Annotated[
        Path | None,
        typer.Option(help="Has path, set and group. In the set `watched`, a group is a camera."),
    ] = None,
) -> None:
    """Exits with 1 unless 95% of half-size JPEG copies are found, and no other photo is."""
    classifier, photos = Classifier(), photos_in(folders)
    groups = groups_of(photos, manifest)
    originals = fingerprints(classifier, photos, Path)
    halves = fingerprints(classifier, photos, shrunk)
    halved = compare(originals, halves, groups)
    rows = [_copies_row("Half size, JPEG 60", halved)]
    small = [i for i, photo in enumerate(photos) if min(open_image(photo).size) <= _SMALL_SIDE]
    if small:
        name = f"The same, of photos with a side of {_SMALL_SIDE} px or less"
        rows.append(_copies_row(name, Comparison(halved.to_own[small], halved.to_others[small])))
    copies = {name: fingerprints(classifier, photos, make) for name, make in COPIES.items()}
    reference = Classifier(precision="fp32")
    copies["The same file, in fp32"] = fingerprints(reference, photos, Path)
    copies["Half size, JPEG 60, in fp32"] = fingerprints(reference, photos, shrunk)
    rows += [_copies_row(name, compare(originals, one, groups)) for name, one in copies.items()]
    columns = ["Count", "No fingerprint", "False matches", "Nearest other"]
    print_table(["Copy", *columns, "Found", "Bits: median, p95"], rows)

    step, rows = -(-len(photos) // _LOOKALIKES), []
    for name, make in LOOKALIKES.items():
        alike = fingerprints(classifier, photos[::step], make)
        rows.append([name, *compare(alike, alike, groups[::step]).cells()])
    print_table(["Different pictures", *columns], rows)
    print("\nOne fingerprint: median, p95, p99 ms:", *_milliseconds(classifier, photos[::step]))
    raise typer.Exit(halved.found < 0.95 or bool(halved.to_others.min() <= MATCH_BITS))


if __name__ == "__main__":
    typer.run(main)
