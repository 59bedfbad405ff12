"""From the user's choice of second opinion to a back end that is loaded when it is first asked."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from edge.backends.interface import Backend
from edge.backends.loading import load_engine, load_model
from edge.backends.onnxruntime import OnnxRuntimeBackend
from edge.backends.tensorrt.plan import Plan, second_path
from edge.errors import ModelError
from edge.models.default.cache import default_second_opinion
from edge.models.default.facts import INCEPTION
from edge.models.description import Description
from edge.options import Options
from edge.parallel import FairSemaphore, drain_before_fork, reset_after_fork


class SecondBackend:
    """Most pictures never need it, and so a program need not wait for it to start."""

    def __init__(
        self,
        description: Description,
        digest: Callable[[], str],
        on_gpu: bool,
        load: Callable[[], Backend],
    ) -> None:
        self.description, self.digest, self.on_gpu = description, digest, on_gpu
        self._load, self._loading = load, threading.Lock()
        self._backend: Backend | None = None
        self._warming = FairSemaphore(1)
        drain_before_fork(self._warming)
        reset_after_fork(self)

    @classmethod
    def of(cls, backend: Backend) -> "SecondBackend":
        """One that is loaded already."""

        def digest() -> str:  # Only a scan needs it, and the file may be large.
            return hashlib.sha256(backend.content).hexdigest()

        return cls(backend.description, digest, backend.name == "tensorrt", lambda: backend)

    def after_fork(self) -> None:
        self._loading = threading.Lock()

    def loaded(self) -> Backend:
        with self._loading:
            self._backend = self._backend or self._load()
            return self._backend

    def start_warming_up(self) -> None:
        def warm_up() -> None:
            try:
                with suppress(ModelError):  # The first picture that needs it will raise the same.
                    self.loaded().warm_up()
            finally:
                self._warming.release()

        self._warming.acquire()
        threading.Thread(target=warm_up, name="edgeveil-second-opinion").start()


def load_second(
    options: Options, first: Description, threads: int
) -> tuple[SecondBackend | None, str | None]:
    """Or, if the model should have one and has none, the reason."""
    if not isinstance(options.second_opinion, bool):
        return _from_file(Path(options.second_opinion), threads), None
    if not options.second_opinion:
        return None, None
    if options.engine is not None:
        return _from_plan(Path(options.engine), first)
    if not first.takes_second_opinion:
        return None, None
    precision = "fp32" if first.precision == "fp32" else "int8"
    try:
        read = default_second_opinion(precision, options.weights)
    except ModelError as error:
        if options.model is None or options.weights is not None:
            raise
        return None, str(error)  # A model in a file may be on a machine that can fetch nothing.
    description = replace(INCEPTION, precision=precision)
    second = SecondBackend(
        description, lambda: "", False, lambda: OnnxRuntimeBackend(read(), threads)
    )
    return second, None


def _from_file(path: Path, threads: int) -> SecondBackend:
    """It is loaded at once, so that a wrong file is named before any picture is judged."""
    backend = load_engine(path) if path.suffix == ".plan" else load_model(path, threads)
    return SecondBackend.of(backend)


def _from_plan(plan: Path, first: Description) -> tuple[SecondBackend | None, str | None]:
    cure, path = "build the plan again with `edge-export engine`", second_path(plan)
    if (record := Plan.second_record(plan)) is None:
        return None, f"{plan} was built without one; {cure}" if first.takes_second_opinion else None
    if not path.is_file():
        return None, f"{path} is missing; keep it beside the plan, or {cure}"
    description, digest = record
    load = partial(load_engine, plan, second=True)
    return SecondBackend(description, lambda: digest, True, load), None
