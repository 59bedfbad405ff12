"""A graph in lower precision is refused if it strays from the float model under ONNX Runtime."""

import sys
from typing import cast

import onnx

from edge.backends import OnnxRuntimeBackend, open_session
from edge.backends.tensorrt import Shape
from edge.errors import ModelError
from edge.models.int8 import quantise
from edge.parallel import usable_cores
from export.convert.shapes import with_shapes_read_after_the_cast
from export.convert.source import Precision, SourceModel
from export.quantise.cpu import to_cpu_int8
from export.verify.agreement import LIMITS, worst_errors
from export.verify.photo_set import PhotoSet

_CURES = {"fp16": "use --precision fp32", "int8": "use --precision fp16, or other photos"}


def checked_graph(source: SourceModel, precision: Precision, photos: PhotoSet | None) -> bytes:
    """For TensorRT."""
    graph = with_shapes_read_after_the_cast(source.graph(precision, photos))
    return _checked(graph, source, precision, photos)


def checked_file(source: SourceModel, form: str, photos: PhotoSet | None) -> bytes:
    """In one of the precisions of `edge-export onnx`, where int8 is the CPU's."""
    if form == "int8":
        if photos is None:
            integer = quantise(source.reference, source.shipped_ranges())
        else:
            integer = to_cpu_int8(source.reference, photos.for_calibration())
        return _checked(integer, source, "int8", photos)
    return checked_graph(source, cast(Precision, form.removesuffix("-qdq")), photos)


def _checked(
    model: onnx.ModelProto, source: SourceModel, precision: Precision, photos: PhotoSet | None
) -> bytes:
    graph = bytes(model.SerializeToString())
    # The tests hold the default model's graphs, with the shipped ranges, to the gate.
    if precision == "fp32" or (source.is_default and photos is None):
        return graph
    if not source.has_float:
        print("Fidelity gate not checked: it needs the float model", file=sys.stderr)
        return graph
    candidate = OnnxRuntimeBackend(graph, 1)
    reference = open_session(source.reference.SerializeToString(), usable_cores())
    errors = worst_errors(reference, candidate, Shape(1, *source.description.sizes[0]))
    if not errors.within(LIMITS[precision]):
        raise ModelError(
            f"in {precision} this model's outputs are far from its float ones (errors of "
            f"{errors.scores:.2g} in scores and {errors.levels:.2g} in levels); {_CURES[precision]}"
        )
    if photos is None:
        print("Fidelity gate not checked: it needs --calibrate PHOTOS", file=sys.stderr)
        return graph
    fidelity = photos.gate(candidate)
    if fidelity.outcome == "failed":
        raise ModelError(f"in {precision} the fidelity gate {fidelity}; {_CURES[precision]}")
    print(f"Fidelity gate under ONNX Runtime {fidelity}", file=sys.stderr)
    return graph
