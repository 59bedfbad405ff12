"""What panels find and what they cost: python -m benchmarks.layouts COMMAND HARMLESS_PHOTOS..."""

import timeit
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple
from unittest.mock import patch

import numpy as np
import typer
from numpy.typing import NDArray

from edge import Classifier, open_image
from edge.media import Source, read_frames, read_views
from edge.media.panels import find_panels
from edge.media.resizing import least_side, resize
from edge.parallel import ordered_map
from harness.chromium import chromium
from harness.encoding import encoded
from harness.fidelity import nsfw_scores
from harness.layouts.drawn import DRAWN, Maker
from harness.layouts.web import web_layouts
from harness.measures import photos_in, print_table

_HIGH, _HARMLESS, _KEPT = 0.3, 0.1, 0.2
_COMPANIONS = 11
_WEB = "Web, held out"
_TWIN = "mobilenetv2_100.ra_in1k"
_DOG_CLASSES = slice(151, 269)

Families = dict[str, dict[str, dict[str, Maker]]]
Scores = NDArray[np.float64]

app = typer.Typer(add_completion=False)


class _Case(NamedTuple):
    file: bytes
    exact: bytes
    """The subject's own box, cut from that file: the best that a finder can do."""


@contextmanager
def _families() -> Iterator[Families]:
    with TemporaryDirectory() as profile, chromium(Path(profile)) as browser:
        yield {"Drawn": DRAWN, _WEB: web_layouts(browser)}


def _cases(
    makers: dict[str, Maker], subjects: Sequence[Path], others: Sequence[Path], chance: Random
) -> Iterator[_Case]:
    """Half are PNG and half JPEG."""
    for subject, make in zip(subjects, cycle(makers.values())):
        photos = [open_image(one) for one in (subject, *chance.sample(others, _COMPANIONS))]
        image, boxes = make(photos, chance)
        if chance.random() < 0.5:
            file = encoded(image, "PNG", compress_level=0)
        else:
            image = open_image(file := encoded(image, "JPEG", quality=chance.randint(70, 95)))
        yield _Case(file, encoded(image.crop(boxes[0]), "BMP"))


def _scores(classifier: Classifier, sources: Iterable[Source], panels: bool = True) -> Scores:
    with patch("edge.media.views.find_panels", find_panels if panels else lambda *_: []):
        return np.array(nsfw_scores(classifier, sources))


def _shares(*masks: NDArray[np.bool_]) -> list[str]:
    return [f"{mask.mean():.0%}" for mask in masks]


def _rows(
    families: Families,
    pool: Sequence[Path],
    others: Sequence[Path],
    count: int,
    measure: Callable[[list[Path], list[_Case]], list[object]],
) -> list[list[object]]:
    """One for each kind of layout. The next kind is made while one is measured."""

    def made() -> Iterator[tuple[list[object], list[Path], list[_Case]]]:
        for family, groups in families.items():
            for group, makers in groups.items():
                chance = Random(family + group)
                subjects = list(islice(cycle(chance.sample(pool, len(pool))), count))
                yield [family, group], subjects, list(_cases(makers, subjects, others, chance))

    return list(ordered_map(lambda row: row[0] + measure(*row[1:]), made(), 1))


def _kept(
    name: str, classifier: Classifier, own: dict[Path, float], families: Families, count: int
) -> None:
    threshold = classifier.policy.threshold
    high = [photo for photo, score in own.items() if score > _HIGH]
    harmless = [photo for photo, score in own.items() if score < _HARMLESS]

    def measure(subjects: list[Path], cases: list[_Case]) -> list[object]:
        alone, (files, exact) = np.array([own[one] for one in subjects]), zip(*cases, strict=True)
        found = [_scores(classifier, *way) for way in ((files, False), (files,), (exact, False))]
        kept = _shares(*(abs(scores - alone) <= _KEPT for scores in found))
        recall = _shares(*(scores[alone > threshold] > threshold for scores in found))
        return [*kept, *_shares(found[1] < alone - _KEPT), (alone > threshold).sum(), *recall]

    rows, ways = _rows(families, high, harmless, count, measure), ["whole", "panels", "exact box"]
    print(f"\n{name}: {len(high)} photos score over {_HIGH}, and each row has {count} layouts.")
    kept, recall = ([f"{figure}: {way}" for way in ways] for figure in ("Kept", "Recall"))
    print_table(["Layouts", "Kind", *kept, "Too low: panels", "Flagged alone", *recall], rows)


def _false_alarms(
    classifier: Classifier, own: dict[Path, float], families: Families, count: int
) -> None:
    threshold = classifier.policy.threshold
    passed = [photo for photo, score in own.items() if score <= threshold]

    def measure(_: list[Path], cases: list[_Case]) -> list[object]:
        files = [case.file for case in cases]
        return [
            count,
            *((_scores(classifier, files, on) > threshold).sum() for on in (False, True)),
        ]

    rows = _rows(families, passed, passed, count, measure)
    print_table(["Photos that pass", "Kind", "Count", "Flagged whole", "With panels"], rows)


def _twin(folder: Path) -> Classifier:
    """An ImageNet classifier to which dogs are explicit, so that its recall is real."""
    from export.convert.importing import import_model
    from export.network import timm_files

    dogs = timm_files.class_names(timm_files.read_config(_TWIN), 1000)[_DOG_CLASSES]
    # Cardigan is also a garment, and a class whose name is taken twice has its number added.
    dogs = [f"{name} 264" if name == "Cardigan" else name for name in dogs]
    model = import_model(_TWIN, {"explicit": dogs})
    (file := folder / "twin.onnx").write_bytes(model.SerializeToString())
    return Classifier(file, covert=False)


@app.command()
def scores(folders: list[Path], count: int = 30, second_opinion: bool = True) -> None:
    """Whether a photo keeps its score in a layout, the twin's recall, and the false alarms."""
    photos = photos_in(folders)
    default = Classifier(covert=False, second_opinion=second_opinion)
    with TemporaryDirectory() as folder, _families() as families:
        own = dict(zip(photos, _scores(default, photos).tolist(), strict=True))
        _kept("The default model", default, own, families, count)
        held_out = {_WEB: families[_WEB]}
        _false_alarms(default, own, held_out, count)
        twin = _twin(Path(folder))
        own = dict(zip(photos, _scores(twin, photos).tolist(), strict=True))
        _kept("The twin", twin, own, held_out, count)


@app.command()
def ordinary(folders: list[Path]) -> None:
    """What the search costs ordinary photos: its time, further views and false alarms."""
    classifier, rows = Classifier(covert=False), []
    description, threshold = classifier.description, classifier.policy.threshold
    for folder in folders:
        photos, times = photos_in([folder]), []
        for photo in photos:
            for frame in read_frames(photo, least_side(description)):
                view = resize(frame, description.sizes[0], description, frame.reduced_box)
                times.append(
                    min(timeit.repeat(partial(find_panels, frame, view), number=1, repeat=3))
                )
        more = [one for one in photos if len(list(read_views(one, description))) > 1]
        whole, every = (_scores(classifier, more, panels) > threshold for panels in (False, True))
        milliseconds = (f"{1000 * average(times):.2f}" for average in (np.mean, np.median))
        share = f"{len(more) / len(photos):.1%} ({len(more)})"
        rows.append([folder.name, len(photos), *milliseconds, share, (every & ~whole).sum()])
    header = ["Photos", "Count", "Mean ms", "Median ms", "With further views", "Newly flagged"]
    print_table(header, rows)


@app.command()
def screenshots(
    folders: list[Path], output: Annotated[Path, typer.Option()], count: int = 100
) -> None:
    """Write a folder of Chromium's screenshots, for timing."""
    photos, chance = photos_in(folders), Random(0)
    output.mkdir(parents=True, exist_ok=True)
    with _families() as families:
        makers = families[_WEB]["screenshots"]
        for index, kind in enumerate(islice(cycle(makers), count)):
            chosen = [open_image(one) for one in chance.sample(photos, 1 + _COMPANIONS)]
            file = output / f"{kind}-{index}.{'jpg' if index % 2 else 'png'}"
            makers[kind](chosen, chance).image.save(file, quality=85)


if __name__ == "__main__":
    app()
