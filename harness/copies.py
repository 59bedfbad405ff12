"""Copies and lookalikes of photos, and how far apart their fingerprints are."""

import csv
import io
import random
import string
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from edge import Classifier, open_image
from edge.corrections import MATCH_BITS
from edge.media import Source
from edge.media.views import read_view
from edge.parallel import ordered_map
from edge.pipeline.fingerprint import BITS

Maker = Callable[[Path], Source]


def shrunk(photo: Path, divisor: int = 2, format: str = "JPEG", quality: int = 60) -> bytes:
    image, file = open_image(photo), io.BytesIO()
    size = (max(1, image.width // divisor), max(1, image.height // divisor))
    image.resize(size, Image.Resampling.LANCZOS).save(file, format, quality=quality)
    return file.getvalue()


def pillarboxed(photo: Path) -> Image.Image:
    return ImageOps.pad(ImageOps.fit(open_image(photo), (202, 360)), (640, 360))


def framed(photo: Path, side: int) -> Image.Image:
    page = Image.new("RGB", (400, 400), "white")
    page.paste("navy", (0, 0, 400, 70))
    page.paste(ImageOps.fit(open_image(photo), (side, side)), (20, 90))
    return page


def darkened(photo: Path, brightness: float) -> Image.Image:
    return ImageEnhance.Brightness(open_image(photo)).enhance(brightness)


def text_page(seed: str, font_size: int = 16) -> Image.Image:
    chance, page = random.Random(seed), Image.new("RGB", (640, 480), "white")
    letters = string.ascii_lowercase + " " * 5
    lengths = (chance.randint(900, 1200) // font_size for _ in range(360 // font_size))
    text = "\n".join("".join(chance.choices(letters, k=length)) for length in lengths)
    ImageDraw.Draw(page).text((10, 10), text, "black", ImageFont.load_default(font_size))
    return page


class Comparison(NamedTuple):
    to_own: NDArray[np.float32]
    """Bits from each picture to its copy; infinite where either has no fingerprint."""
    to_others: NDArray[np.float32]
    """Bits from each picture to the nearest picture or copy of another group."""

    @property
    def found(self) -> float:
        return float(np.mean(self.to_own <= MATCH_BITS))

    def cells(self) -> list[object]:
        """How many have no fingerprint, how many match another, and the nearest that any comes."""
        missing, wrong = np.isinf(self.to_own).sum(), (self.to_others <= MATCH_BITS).sum()
        return [len(self.to_own), missing, wrong, f"{self.to_others.min():.0f}"]


def fingerprints(classifier: Classifier, photos: Iterable[Path], make: Maker) -> list[str | None]:
    fingerprinter, description = classifier.fingerprinter, classifier.description

    def one(photo: Path) -> str | None:
        return fingerprinter().start(read_view(make(photo), description))()

    return list(ordered_map(one, photos, classifier.threads))


def distances(rows: Sequence[str | None], columns: Sequence[str | None]) -> NDArray[np.float32]:
    """Hamming distances, infinite where a fingerprint is missing."""

    def signs(fingerprint: str | None) -> NDArray[np.float32]:
        if fingerprint is None:
            return np.full(BITS, np.nan, np.float32)
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(fingerprint), np.uint8))
        return np.where(bits, 1, -1).astype(np.float32)

    left, right = (np.stack([signs(one) for one in side]) for side in (rows, columns))
    result: NDArray[np.float32] = np.nan_to_num((BITS - left @ right.T) / 2, nan=np.inf)
    return result


def compare(
    originals: Sequence[str | None], copies: Sequence[str | None], groups: Sequence[str]
) -> Comparison:
    to_copies = distances(originals, copies)
    nearest = np.minimum(to_copies, distances(originals, originals))
    nearest[np.array(groups)[:, None] == np.array(groups)] = np.inf
    return Comparison(to_copies.diagonal(), nearest.min(axis=1))


def groups_of(photos: Iterable[Path], manifest: Path | None) -> list[str]:
    """A fixed camera's frames are one group, and may match. Any other photo is its own."""
    cameras = {}
    if manifest:
        with open(manifest, newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["set"] == "watched"]
        cameras = {(manifest.parent / row["path"]).resolve(): row["group"] for row in rows}
    return [cameras.get(photo.resolve(), str(photo)) for photo in photos]
