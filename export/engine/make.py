"""`edge-export engine` from start to end. Nothing is written until every check has passed."""

import dataclasses
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, cast

from edge.backends.tensorrt import Built, Plan, Profile, open_device
from edge.backends.tensorrt.backend import TensorRtBackend
from edge.backends.tensorrt.library import IS_RTX, built_here, check_card
from edge.errors import ModelError
from export.convert.checked import checked_graph
from export.convert.source import Precision, SourceModel
from export.engine.build import build_plan
from export.engine.profiles import second_profile
from export.engine.verify import EngineAndSource, verify_engines
from export.verify.photo_set import PhotoSet

_AMPERE = (8, 0)
_UNWRITTEN = "so nothing was written (--no-verify writes it all the same)"


class _Job(NamedTuple):
    source: SourceModel
    precision: Precision
    profiles: tuple[Profile, ...]
    photos: PhotoSet | None

    def build(self, graph: bytes, built: Built) -> Plan:
        source, content = self.source, build_plan(graph, self.profiles, built)
        description = dataclasses.replace(source.description, precision=self.precision)
        origin = None if source.path is None else str(source.path.absolute())
        return Plan(content, description, source.digest, origin, self.profiles, built)


def make_plans(
    source: SourceModel,
    second: SourceModel | None,
    precision: Precision,
    profiles: Sequence[Profile],
    folder: Path | None,
    verify: bool,
) -> list[Plan]:
    """The model's and its `second` opinion's. `folder` holds photos, for INT8 and the gate."""
    with ExitStack() as stack:
        device, unverified = None, None if verify else "--no-verify was given"
        try:
            device = stack.enter_context(closing(open_device()))
        except ModelError as error:
            if not IS_RTX:
                raise ModelError(f"TensorRT builds on the GPU that will run it: {error}") from error
            unverified = unverified or str(error).partition(";")[0]
        if device:
            check_card(device)
        if IS_RTX and device and device.capability < _AMPERE:
            raise ModelError(
                f"TensorRT-RTX has no FP32 matrix product for the {device.name}, and the pooling "
                "needs one; install EdgeVeil's `tensorrt` extra instead"
            )
        if not unverified:
            _check_that_onnx_runtime_starts()
        _warn_of_resizing(source, profiles[0])
        photos = source.photos(folder)
        jobs = [_Job(source, precision, tuple(profiles), photos)]
        if second:
            own = second.description
            form = (
                ("fp32" if precision == "fp32" else "fp16") if second.has_float else own.precision
            )
            jobs.append(_Job(second, cast(Precision, form), (second_profile(own),), None))
        graphs = [checked_graph(job.source, job.precision, job.photos) for job in jobs]
        built = built_here(device.name if device else None)
        wait = "" if IS_RTX else " The first time takes minutes."
        what = f"the {precision} engine{' and its second opinion' if second else ''}"
        print(f"Building {what} with {built.library}.{wait}", file=sys.stderr)
        plans = [job.build(graph, built) for job, graph in zip(jobs, graphs, strict=True)]

    if unverified:
        advice = "Run `edge-export verify` on it, on the GPU."
        print(f"The plan has not been run: {unverified}. {advice}", file=sys.stderr)
        return plans
    try:
        with ExitStack() as stack:
            engines = [
                EngineAndSource(stack.enter_context(closing(TensorRtBackend(plan))), job.source)
                for plan, job in zip(plans, jobs, strict=True)
            ]
            passed = verify_engines(engines[0], engines[1] if second else None, photos)
    except ModelError as error:
        raise ModelError(f"the new plan does not run, {_UNWRITTEN}: {error}") from error
    if not passed:
        cure = "another version of TensorRT" if precision == "fp32" else "a higher --precision"
        raise ModelError(f"the new plan is wrong, {_UNWRITTEN}; try {cure}")
    return plans


def _check_that_onnx_runtime_starts() -> None:
    """In another process, and before the long build, since it can abort."""
    code = "from edge.backends import import_runtime; import_runtime().get_available_providers()"
    # Not in the user's folder, whose files `-c` would import.
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=sys.prefix)
    if done.returncode:
        raise ModelError(
            "ONNX Runtime, which verifies the plan, does not start. On a Jetson, choose a power "
            "mode with all cores (nvpmodel); or give --no-verify"
        )


def _warn_of_resizing(source: SourceModel, whole: Profile) -> None:
    for size in source.description.sizes:
        if (instead := whole.nearest_size(size)) != size:
            print(
                f"warning: the model's own size of {size.height}x{size.width} is outside --min and "
                f"--max. It will run at {instead.height}x{instead.width}, with other scores.",
                file=sys.stderr,
            )
