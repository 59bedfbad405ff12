"""Comparing an engine with the float model, on the user's own GPU."""

from pathlib import Path
from typing import NamedTuple

from edge.backends import OnnxRuntimeBackend, open_session
from edge.backends.tensorrt import Shape
from edge.backends.tensorrt.backend import TensorRtBackend
from edge.errors import ModelError
from edge.parallel import usable_cores
from export.convert.source import SourceModel, packaged
from export.verify.agreement import LIMITS, worst_errors
from export.verify.photo_set import PhotoSet

_ROW = "{:<16}{:<14}{:>12}{:>13}  {}"


class EngineAndSource(NamedTuple):
    engine: TensorRtBackend
    source: SourceModel


def source_of(
    engine: TensorRtBackend, model: Path | None, weights: Path | None, option: str = "--model"
) -> SourceModel:
    """The model that the user names, or else the one that the plan was built from."""
    path = model or (None if engine.source is None else Path(engine.source))
    cure = f"name the one that the plan was built from with {option}"
    try:
        source = (
            SourceModel(path, weights)
            if path
            else packaged(engine.weights_digest(), engine.description, weights)
        )
    except ModelError as error:
        raise error if path is None else ModelError(f"{error}; {cure}") from None
    if source.digest != engine.weights_digest():
        raise ModelError(f"{path or 'the default model'} has other weights than the plan; {cure}")
    return source


def verify_engines(
    first: EngineAndSource, second: EngineAndSource | None, photos: PhotoSet | None
) -> bool:
    """Prints what it finds. A gate that is not checked is said to be so, and is no failure."""
    passed = _agrees(*first, "engine")
    if second:
        passed &= _agrees(*second, "second opinion")
    if photos is None:
        print("Fidelity gate not checked on this GPU: `edge-export verify PLAN PHOTOS` does that")
        return passed
    gates = {"Fidelity gate": photos.gate(first.engine)}
    if second:
        exact = OnnxRuntimeBackend(second.source.reference.SerializeToString(), 1)
        gates["Fidelity gate with the second opinion"] = photos.gate(
            first.engine, (exact, second.engine)
        )
    for title, fidelity in gates.items():
        print(title, fidelity)
    return passed and all(fidelity.outcome != "failed" for fidelity in gates.values())


def _agrees(engine: TensorRtBackend, source: SourceModel, title: str) -> bool:
    reference = open_session(source.reference.SerializeToString(), usable_cores())
    limits = LIMITS[engine.description.precision]
    against = "the float model" if source.has_float else f"{source.path}, for want of a float model"
    print(f"The {engine.description.precision} {title} on {engine.gpu}, against {against}:")
    print(_ROW.format("", "Shape", "Score error", "Level error", "").rstrip())
    passed = True
    for shape, name in _shapes(engine).items():
        errors = worst_errors(reference, engine, shape)
        passed &= (close := errors.within(limits))
        figures = (f"{error:.4f}" for error in errors)
        print(_ROW.format(name, str(shape), *figures, "ok" if close else "FAILED"), flush=True)
    print(_ROW.format("limit", "", *(f"{limit:.4f}" for limit in limits), "").rstrip())
    return passed


def _shapes(engine: TensorRtBackend) -> dict[Shape, str]:
    whole = engine.profiles[0]
    first, *others = (whole.nearest(Shape(1, *size)) for size in engine.description.sizes)
    # Odd sides put the middle row and column in two quadrants, and a batch of 3 is padded.
    height = (whole.min.height + 2 * whole.max.height) // 3 | 1
    width = (2 * whole.min.width + whole.max.width) // 3 | 1
    named = [
        ("smallest", whole.min),
        *(("usual", shape) for shape in (first, *others)),
        *(("usual, batched", Shape(batch, *first.size)) for batch in whole.batches[1:]),
        ("odd", whole.nearest(Shape(3, height, width))),
        ("largest", whole.max),
    ]
    return {shape: name for name, shape in named}
