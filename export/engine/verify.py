"""Comparing an engine with the float model, on the user's own GPU."""

from pathlib import Path

from edge.backends import open_session
from edge.backends.tensorrt import Shape
from edge.backends.tensorrt.backend import TensorRtBackend
from edge.errors import ModelError
from edge.parallel import usable_cores
from export.convert.source import SourceModel
from export.verify.agreement import LIMITS, worst_errors
from export.verify.photo_set import PhotoSet

_ROW = "{:<16}{:<14}{:>12}{:>13}  {}"


def source_of(engine: TensorRtBackend, model: Path | None, weights: Path | None) -> SourceModel:
    """The model that the user names, or else the one that the plan was built from."""
    path = model or (None if engine.source is None else Path(engine.source))
    cure = "name the one that the plan was built from with --model"
    try:
        source = SourceModel(path, weights)
    except ModelError as error:
        raise error if path is None else ModelError(f"{error}; {cure}") from None
    if source.digest != engine.weights_digest():
        raise ModelError(f"{path or 'the default model'} has other weights than the plan; {cure}")
    return source


def verify_engine(engine: TensorRtBackend, source: SourceModel, photos: PhotoSet | None) -> bool:
    """Prints what it finds. A gate that is not checked is said to be so, and is no failure."""
    reference = open_session(source.reference.SerializeToString(), usable_cores())
    limits = LIMITS[engine.description.precision]
    against = "the float model" if source.has_float else f"{source.path}, for want of a float model"
    print(f"The {engine.description.precision} engine on {engine.gpu}, against {against}:")
    print(_ROW.format("", "Shape", "Score error", "Level error", "").rstrip())
    passed = True
    for name, shape in _shapes(engine):
        errors = worst_errors(reference, engine, shape)
        passed &= (close := errors.within(limits))
        figures = (f"{error:.4f}" for error in errors)
        print(_ROW.format(name, str(shape), *figures, "ok" if close else "FAILED"), flush=True)
    print(_ROW.format("limit", "", *(f"{limit:.4f}" for limit in limits), "").rstrip())
    if photos is None:
        print("Fidelity gate not checked on this GPU: `edge-export verify PLAN PHOTOS` does that")
        return passed
    fidelity = photos.gate(engine)
    print(f"Fidelity gate {fidelity}")
    return passed and fidelity.outcome != "failed"


def _shapes(engine: TensorRtBackend) -> list[tuple[str, Shape]]:
    whole = engine.profiles[0]
    first, *others = (whole.nearest(Shape(1, *size)) for size in engine.description.sizes)
    # Odd sides put the middle row and column in two quadrants, and a batch of 3 is padded.
    height = (whole.min.height + 2 * whole.max.height) // 3 | 1
    width = (2 * whole.min.width + whole.max.width) // 3 | 1
    return [
        ("smallest", whole.min),
        *(("usual", shape) for shape in (first, *others)),
        *(("usual, batched", Shape(batch, *first.size)) for batch in whole.batches[1:]),
        ("odd", whole.nearest(Shape(3, height, width))),
        ("largest", whole.max),
    ]
