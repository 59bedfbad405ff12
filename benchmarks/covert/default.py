"""The default recipe, on cameras and photos that it has not seen."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ImageEnhance

from benchmarks.covert.quantising import report_quantising
from benchmarks.covert.stand_in import SEED, Photo
from edge import Classifier
from edge.terminal.progress import with_progress
from export.data.alterations import ALTERATIONS, Alteration, compressed, cropped, grey, shrunk
from export.evaluate.roc import Roc, rate
from export.train.covert.calibration import Calibration
from export.train.covert.extraction import Extractor
from export.train.covert.fitting import MklSvm
from export.train.covert.mkl import Numbers
from export.train.covert.recipes import Recipe
from export.train.covert.rows import Mask, Rows
from harness.measures import print_table

CHEATS: dict[str, Alteration] = {
    "cropped to 2.1:1": lambda photo, _: cropped(photo, 2.1),
    "cropped to 4:1": lambda photo, _: cropped(photo, 4),
    "shrunk to 128 px": lambda photo, _: shrunk(photo, 128),
    "shrunk to 64 px": lambda photo, _: shrunk(photo, 64),
    "made grey": lambda photo, _: grey(photo),
    "at half contrast": lambda photo, _: ImageEnhance.Contrast(photo).enhance(0.5),
    "at JPEG quality 10": lambda photo, _: compressed(photo, 10),
    "at JPEG quality 3": lambda photo, _: compressed(photo, 3),
    "at WebP quality 5": lambda photo, _: compressed(photo, 5, "WEBP"),
    "at AVIF quality 15, which training lacks": lambda photo, _: compressed(photo, 15, "AVIF"),
    "16:9, 240 px, grey and at quality 25": lambda photo, _: compressed(
        grey(shrunk(cropped(photo, 16 / 9), 240)), 25
    ),
}
_FRAMES_FOR_OWN_ROUND = 20
_PROBABILITY_BANDS = (0, 0.05, 0.2, 0.5, 0.8, 0.95, 1)


def measure_default(photos: Sequence[Photo], cache: Path) -> None:
    recipe, examples = Recipe(), [photo.example for photo in photos]

    def extractor(classifier: Classifier, alterations: dict[str, Alteration]) -> Extractor:
        return Extractor(classifier.backend, recipe.hand_made, cache, len(alterations), alterations)

    int8, fp32 = Classifier(covert=False), Classifier(covert=False, precision="fp32")
    rows = extractor(int8, ALTERATIONS).rows(examples)
    floats = extractor(fp32, ALTERATIONS).rows(examples)
    everyday = np.array([index for index, photo in enumerate(photos) if photo.set == "everyday"])
    cheats = extractor(int8, CHEATS).rows([examples[index] for index in everyday])

    decisions, unquantised, on_floats, all_float = np.zeros((4, len(rows)))
    cheated = np.zeros(len(cheats))
    folds = list(rows.folds(SEED))
    cheat_folds = [np.isin(everyday[cheats.photos], rows.photos[fold]) for fold in folds]
    for fold, cheat_fold in with_progress(
        zip(folds, cheat_folds, strict=True), len(folds), "Folds"
    ):
        plain = fold & rows.unaltered
        all_float[plain] = MklSvm.fit(floats[~fold], recipe).decide(floats[plain])
        machine = MklSvm.fit(rows[~fold], recipe)
        model = machine.quantised()
        unquantised[plain] = machine.decide(rows[plain])
        decisions[fold] = model.log_odds(rows[fold].values)
        on_floats[plain] = model.log_odds(floats[plain].values)
        cheated[cheat_fold] = model.log_odds(cheats[cheat_fold].values)

    # Each fold's threshold and probabilities are set on the other folds' scores.
    limits, probabilities = np.zeros((2, len(rows)))
    for fold, cheat_fold in zip(folds, cheat_folds, strict=True):
        calibration = Calibration.fit(decisions[~fold], rows[~fold])
        limits[fold], probabilities[fold] = (
            calibration.limit,
            calibration.probabilities(decisions[fold]),
        )
        cheated[cheat_fold] -= calibration.limit

    _report_separation(photos, rows, decisions, decisions > limits)
    _report_rates(photos, rows, decisions > limits, cheats, cheated > 0)
    _report_calibration(rows, probabilities)
    ways = {
        "Float network, float MKL": all_float,
        "INT8 network, float MKL": unquantised,
        "INT8 network, quantised MKL": decisions,
        "The same MKL, run on the float network": on_floats,
    }
    report_quantising(rows, ways, machine, model)
    _leave_sources_out(photos, rows, folds, recipe, float(limits.mean()))


def _line(name: str, rows: Rows, chosen: Mask, decisions: Numbers, above: Mask) -> list[str]:
    chosen = chosen & rows.unaltered
    roc = Roc(decisions[chosen], rows.labels[chosen], rows.groups[chosen])
    frames = chosen & rows.labels
    recall = rate(above[frames], rows.groups[frames])
    counts = f"{frames.sum()}, {len(set(rows.groups[frames]))}"
    return [name, counts, f"{roc.auc():.3f}", f"{roc.one_minus_eer():.3f}", f"{recall:.0%}"]


_COLUMNS = ("Frames, cameras", "AUC", "1-EER", "Frames above the threshold")


def _report_separation(
    photos: Sequence[Photo], rows: Rows, decisions: Numbers, above: Mask
) -> None:
    people = np.array([bool(p.example.attributes.get("human presence")) for p in photos])
    regular = np.sort(decisions[rows.unaltered & ~rows.labels])
    outscored = (len(regular) - np.searchsorted(regular, decisions)) * (
        rows.unaltered & rows.labels
    )
    worst = rows.groups == np.bincount(rows.groups, outscored).argmax()
    camera = photos[rows.photos[worst][0]].example.group
    cases = {
        "All photos": np.ones(len(rows), bool),
        "Photos with people": people[rows.photos],
        f"Without the hardest camera, {camera}": ~worst,
    }
    lines = [_line(name, rows, chosen, decisions, above) for name, chosen in cases.items()]
    print_table(["Unseen cameras", *_COLUMNS], lines)


def _report_rates(
    photos: Sequence[Photo], rows: Rows, above: Mask, cheats: Rows, fooled: Mask
) -> None:
    sets: NDArray[np.str_] = np.array([photo.set for photo in photos])[rows.photos]
    cases = [(name, rows, above, rows.unaltered & (sets == name)) for name in sorted(set(sets))]
    cases += [(f"everyday, {name}", cheats, fooled, cheats.alterations == name) for name in CHEATS]
    cases += [
        (f"watched, {name}", rows, above, rows.labels & (rows.alterations == name))
        for name in ALTERATIONS
    ]
    print_table(
        ["Photos", "Count", "Above the threshold"],
        (
            [
                name,
                f"{hits[chosen].sum()} of {chosen.sum()}",
                f"{rate(hits[chosen], table.groups[chosen]):.1%}",
            ]
            for name, table, hits, chosen in cases
        ),
    )


def _report_calibration(rows: Rows, probabilities: Numbers) -> None:
    scores, labels = probabilities[rows.unaltered], rows.labels[rows.unaltered]
    bands = np.digitize(scores, _PROBABILITY_BANDS[1:-1])
    print_table(
        ["Score", "Photos", "Mean score", "Share that is watched"],
        (
            [
                "{} to {}".format(*_PROBABILITY_BANDS[band : band + 2]),
                np.sum(bands == band),
                *(f"{values[bands == band].mean():.2f}" for values in (scores, labels)),
            ]
            for band in np.unique(bands)
        ),
    )


def _leave_sources_out(
    photos: Sequence[Photo], rows: Rows, folds: list[Mask], recipe: Recipe, limit: float
) -> None:
    """Each source of frames, against a fifth of the regular photos. Small sources go together."""
    sources = np.array([photo.source for photo in photos])[rows.photos]
    names, counts = np.unique(sources[rows.unaltered & rows.labels], return_counts=True)
    rounds = {str(name): [name] for name in names[counts >= _FRAMES_FOR_OWN_ROUND]}
    if len(small := names[counts < _FRAMES_FOR_OWN_ROUND]):
        rounds[f"The {len(small)} others"] = list(small)
    lines = []
    for index, (title, left_out) in enumerate(
        with_progress(rounds.items(), len(rounds), "Sources")
    ):
        held_out = np.where(rows.labels, np.isin(sources, left_out), folds[index % len(folds)])
        model, decisions = MklSvm.fit(rows[~held_out], recipe).quantised(), np.zeros(len(rows))
        decisions[held_out] = model.log_odds(rows[held_out].values)
        lines.append(_line(title, rows, held_out, decisions, decisions > limit))
    print_table(["Source left out", *_COLUMNS], lines)
