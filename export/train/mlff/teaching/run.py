"""From labelled pictures to a corrected default model, and its comparison with the default."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx

from edge import Classifier
from edge.errors import EdgeVeilError
from edge.files import write_together
from edge.models import METADATA_KEY
from edge.models.default import cached_package, read_package
from edge.models.graph import description_of
from edge.models.int8 import quantise
from edge.terminal import printable, say, with_progress
from export.data.labelled import TRAIN
from export.evaluate.roc import Numbers
from export.network.correction import CorrectedCnn
from export.network.default import default_network
from export.quantise.shipped import shipped_calibration
from export.to_onnx import to_onnx
from export.train.mlff.dataset import Dataset
from export.train.mlff.finishing import classifier_of
from export.train.mlff.folder import RunFolder
from export.train.mlff.sampler import Indices
from export.train.mlff.teaching.comparison import Comparison, Judged
from export.train.mlff.teaching.examples import read_examples
from export.train.mlff.teaching.fitting import MOST_CENTRES, Examples, fit
from export.train.mlff.teaching.models import describe_taught, to_checkpoint, with_correction
from export.train.mlff.thresholds import Rates, calibrated, why_not_calibrate

_FOLDS = 5


@dataclass(frozen=True)
class Settings:
    seed: int
    rates: Rates | None
    """None keeps the default's thresholds."""
    origin: str
    licence: str
    weights: Path | None


def teach(settings: Settings, data: Dataset, folder: RunFolder) -> None:
    default = Classifier(covert=False, weights=settings.weights)
    examples = read_examples(default, data, data.of(TRAIN))
    say("Fitting the correction")
    package = read_package(settings.weights) if settings.weights else cached_package()
    network = CorrectedCnn(default_network(package), fit(examples))
    name = folder.path.resolve().name
    description = describe_taught(network, name, settings.origin, settings.licence)
    say("Exporting to ONNX")
    model = to_onnx(network, description)
    integer = quantise(model, shipped_calibration(model))
    files = {folder.model: model, folder.int8: integer}

    say("Comparing the INT8 model with the default, which is INT8 too")
    before = _scores(default, data, np.arange(len(data.pictures)), "Scoring with the default")
    corrected = classifier_of(integer, settings.weights)
    fitted = _scores(corrected, data, data.of(TRAIN), "Scoring with the correction")
    method, held_out = _held_out(integer, examples, data, settings)
    original = Judged(before, default.policy.threshold)
    notes = list(_notes(network, data, original, held_out))

    known = np.isfinite(held_out)
    harmless = original.flagged[known & ~data.positives]
    if reason := why_not_calibrate(settings.rates, harmless):
        notes.append(f"The thresholds are the default's: {reason}.")
    elif settings.rates:
        description = calibrated(
            description, settings.rates, data.positives[known], held_out[known]
        )
        levels = (f"{level} {value:.4g}" for level, value in description.thresholds.items())
        notes.append(
            f"The thresholds are {', '.join(levels)}. They were set on the held-out harmless "
            "pictures, so the false alarms among those are no test of them."
        )
    for graph in files.values():
        own = replace(description_of(graph), thresholds=description.thresholds)
        next(e for e in graph.metadata_props if e.key == METADATA_KEY).value = own.to_json()

    scores = {"Fitted, so no test of new pictures": fitted, f"Held out, {method}": held_out}
    threshold = description.thresholds["balanced"]
    taught = {title: Judged(s, threshold) for title, s in scores.items() if np.isfinite(s).any()}
    comparison = Comparison(data, original, taught, notes)
    contents = {folder.checkpoint: to_checkpoint(network, description).to_bytes()}
    contents |= {file: graph.SerializeToString() for file, graph in files.items()}
    contents[folder.report] = comparison.page(f"{name} beside the default model").encode()
    write_together(contents)
    folder.list_splits(data)
    print(*comparison.lines(), sep="\n")
    print(printable(f"Wrote {folder.model}, {folder.int8} and {folder.report}"))
    print(printable(f"Use it with: edge-infer --model {folder.int8}"))


def _scores(classifier: Classifier, data: Dataset, indices: Indices, title: str) -> Numbers:
    """For each picture, and NaN for those that are not among `indices`."""
    scores = np.full(len(data.pictures), np.nan)
    results = classifier.classify_many([data.pictures[index].path for index in indices])
    for index, result in zip(indices, with_progress(results, len(indices), title), strict=True):
        if result.scores is None:
            raise EdgeVeilError(f"{result.path} cannot be read now ({result.error})")
        scores[index] = result.scores.nsfw
    return scores


def _held_out(
    model: onnx.ModelProto, examples: Examples, data: Dataset, settings: Settings
) -> tuple[str, Numbers]:
    """How pictures were held out, and their scores under a correction that has not seen them."""
    everything = np.arange(len(data.pictures))
    if len(others := np.setdiff1d(everything, data.of(TRAIN))):
        scores = _scores(classifier_of(model, settings.weights), data, others, "Testing")
        return "in the validation and test splits", scores
    groups = np.unique(data.groups, return_inverse=True)[1]
    folds = np.random.default_rng(settings.seed).permutation(groups.max() + 1)[groups] % _FOLDS
    scores, count = np.full(len(everything), np.nan), folds.max() + 1
    for fold in range(count if count > 1 else 0):
        unseen = with_correction(model, fit(examples.of(everything[folds != fold])))
        title = f"Cross-validating, fold {fold + 1} of {count}"
        found = _scores(
            classifier_of(unseen, settings.weights), data, everything[folds == fold], title
        )
        scores = np.fmax(scores, found)
    return f"by {count}-fold cross-validation", scores


def _notes(
    network: CorrectedCnn, data: Dataset, default: Judged, held_out: Numbers
) -> Iterator[str]:
    count = int(network.correction.centres.any(dim=0).sum())
    if not count:
        yield "The default model is right and sure about all these pictures, so nothing changed."
    else:
        yield (
            f"The model holds {count:,} descriptors of your pictures and their copies (at most "
            f"{MOST_CENTRES:,}). Pictures unlike all of them keep the default's scores, so it "
            "mends new ones only if they are alike. For another task altogether, use --new-task."
        )
    if not (known := np.isfinite(held_out)).any():
        yield "Nothing was held out: that needs two different pictures or groups."
    if (~data.positives).any() and not (known & data.positives & default.flagged).any():
        yield (
            "Recall was not measured. Add nsfw pictures that the default flags: they keep similar "
            "ones from being lowered, and show how far those move."
        )
