"""From a trained network to calibrated ONNX files and a report on the test pictures."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from edge import Classifier, Options
from edge.files import write_together
from edge.media import read_view
from edge.models import METADATA_KEY, Description
from edge.models.graph import description_of
from edge.policy import Policy
from edge.terminal import printable, say
from export.data.labelled import TEST, TRAIN, VALIDATION
from export.evaluate import figures, report
from export.evaluate.scored import Scored, score
from export.quantise.cpu import to_cpu_int8
from export.train.mlff.dataset import Dataset
from export.train.mlff.folder import RunFolder
from export.train.mlff.thresholds import Rates, calibrated, pictures_needed
from export.verify.fidelity import Fidelity, measure_fidelity

_TO_CALIBRATE = 128


class _Measured(NamedTuple):
    description: Description
    validation: Scored
    test: Scored

    @property
    def held_out(self) -> list[float]:
        return [*self.validation.nsfw, *self.test.nsfw]


def finish(model: onnx.ModelProto, data: Dataset, rates: Rates, folder: RunFolder) -> None:
    measured = _calibrate(model, data, rates)
    policy = Policy.of(Options(), measured.description.thresholds)
    tables = [*figures.tables(measured.test, policy), _thresholds(measured, rates)]
    page = report.page(
        f"{measured.description.name} on its test split", measured.test, policy, tables
    )
    folder.int8.unlink(missing_ok=True)
    write_together({folder.model: model.SerializeToString(), folder.report: page.encode()})
    print("On the test pictures:", *report.lines(tables), sep="\n")
    print(printable(f"Wrote {folder.model} and {folder.report}"), flush=True)

    integer, fidelity = _int8(model, measured, data, rates)
    print(f"The INT8 model's fidelity gate {fidelity}")
    if integer is not None and fidelity.outcome == "passed":
        write_together({folder.int8: integer.SerializeToString()})
        print(printable(f"Wrote {folder.int8}"))


def classifier_of(model: onnx.ModelProto, weights: Path | None = None) -> Classifier:
    with tempfile.TemporaryDirectory() as temporary:
        onnx.save(model, file := Path(temporary, "model.onnx"))
        return Classifier(file, covert=False, weights=weights)


def _calibrate(model: onnx.ModelProto, data: Dataset, rates: Rates) -> _Measured:
    """Gives `model` thresholds for the scores that the runtime itself gets from it."""
    classifier = classifier_of(model)
    validation, test = (
        score(classifier, [data.pictures[index] for index in data.of(split)], data.label_map)
        for split in (VALIDATION, TEST)
    )
    description = calibrated(description_of(model), rates, validation.positives, validation.nsfw)
    next(e for e in model.metadata_props if e.key == METADATA_KEY).value = description.to_json()
    return _Measured(description, validation, test)


def _int8(
    model: onnx.ModelProto, reference: _Measured, data: Dataset, rates: Rates
) -> tuple[onnx.ModelProto | None, Fidelity]:
    """Training pictures calibrate it, and the others are its gate."""
    before, threshold = reference.held_out, reference.description.thresholds["balanced"]
    if (unchecked := measure_fidelity(before, before)).outcome == "not checked":
        return None, unchecked
    say("Quantising")
    chosen = np.random.default_rng(0).permutation(data.of(TRAIN))[:_TO_CALIBRATE]
    pictures = [read_view(data.pictures[i].path, reference.description) for i in chosen]
    integer = to_cpu_int8(model, pictures)
    return integer, measure_fidelity(before, _calibrate(integer, data, rates).held_out, threshold)


def _thresholds(measured: _Measured, rates: Rates) -> figures.Table:
    test, count = measured.test, int((~measured.validation.positives).sum())
    rows = []
    for strictness, rate in rates.items():
        threshold = measured.description.thresholds[strictness]
        above, labels = test.nsfw > threshold, test.positives
        aim = f"{100 * rate:g}%"
        if count < pictures_needed(rate):
            aim += f" (too few pictures: up to {1 / (count + 1):.1%})"
        found = (f"{above[side].mean():.1%}" for side in (~labels, labels))
        rows.append((strictness, f"{threshold:.4g}", aim, *found))
    header = ("Strictness", "Threshold", "Calibrated to", "False alarms", "Recall")
    return figures.Table("Thresholds", header, rows)
