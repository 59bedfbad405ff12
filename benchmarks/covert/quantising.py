"""What quantising costs in AUC, and gains in size and time."""

from collections.abc import Mapping

import numpy as np
from sklearn.metrics.pairwise import chi2_kernel

from benchmarks.covert.costs import median_ms
from edge.covert import storage
from edge.covert.model import CovertModel
from edge.covert.quantised import normalise
from export.evaluate.roc import Roc, bootstrap
from export.train.covert.fitting import MklSvm
from export.train.covert.mkl import Numbers
from export.train.covert.rows import Rows
from harness.measures import print_table


def report_quantising(
    rows: Rows, ways: Mapping[str, Numbers], machine: MklSvm, model: CovertModel
) -> None:
    """The first of the `ways` is the reference. `model` is `machine`, quantised."""
    labels, groups = rows.labels[rows.unaltered], rows.groups[rows.unaltered]
    rocs = {name: Roc(scores[rows.unaltered], labels, groups) for name, scores in ways.items()}
    reference = next(iter(rocs.values()))

    def loss(roc: Roc) -> str:
        return f"{bootstrap(lambda w: reference.area(w) - roc.area(w), labels, groups):+.4f}"

    print_table(
        ["", "AUC", "Lost"],
        ([name, f"{roc.auc().value:.4f}", loss(roc)] for name, roc in rocs.items()),
    )

    described, svm = machine.described, machine.svm
    support = {name: described.normalised(name)[svm.support] for name in machine.kernels}

    def in_float(row: int) -> None:
        for name, kernel in machine.kernels.items():
            coder = model.coders[name]
            point = normalise(described.descriptors[name][row], coder.mean, coder.spread)
            np.dot(chi2_kernel(point[None], support[name], gamma=kernel.gamma), svm.coefficients)

    def quantised(row: int) -> None:
        for name in model.kernels:
            model.share(name, described.descriptors[name][row])

    most = max(len(kernel.landmarks) for kernel in model.kernels.values())
    cases = (
        ("Float", len(svm.support), sum(one.nbytes for one in support.values()), in_float),
        ("Quantised", most, len(storage.to_bytes(model)), quantised),
    )
    print_table(
        ["The last fold's MKL", "Vectors for a kernel", "MB", "Milliseconds for a photo"],
        (
            [name, count, f"{size / 1e6:.2f}", f"{median_ms(work, range(100)):.2f}"]
            for name, count, size, work in cases
        ),
    )
