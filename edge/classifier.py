"""The Python API."""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from edge.backends import Backend, Pending
from edge.backends.loading import load_backend
from edge.backends.second import load_second
from edge.corrections import CorrectionsFile
from edge.errors import PictureError
from edge.media.images.readers import load_readers
from edge.media.panels import load_finder
from edge.media.sources import Source, path_of, size_in_memory, snapshot
from edge.media.video.addresses import LiveSource, opening_of
from edge.options import File, Options
from edge.parallel import usable_cores
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.parts import OnProgress, Pipeline
from edge.pipeline.provenance import ScannedFile, model_id
from edge.pipeline.read_ahead import Job, in_order
from edge.pipeline.scheduler import Scheduler, Wanted
from edge.pipeline.scorer import Scorer
from edge.pipeline.stream import Stream
from edge.pipeline.task import finished, read
from edge.policy import Policy
from edge.result import Result

if TYPE_CHECKING:
    from edge.covert.scorer import CovertScorer

_SWITCHED_OFF = "it was switched off"
_OTHER_NETWORK = (
    "the covert model was trained with another network; `edge-train covert` makes one for this one"
)


class Classifier:
    """Judges pictures, videos and documents. One instance can serve any number of threads.

    It takes an `Options`, or the same arguments as that does. Raises `ModelError` if the model
    cannot be had or run, `EdgeVeilError` if the corrections cannot, and `ValueError` for a wrong
    option.
    """

    def __init__(self, model: Options | File | None = None, **options: Any) -> None:  # noqa: ANN401
        chosen = (
            replace(model, **options) if isinstance(model, Options) else Options(model, **options)
        )
        self.options, self.threads = chosen, chosen.threads or usable_cores()
        self.corrections = CorrectionsFile(chosen.corrections) if chosen.corrections else None
        self.backend = load_backend(replace(chosen, threads=self.threads))
        self.description = self.backend.description
        self.covert = _load_covert(chosen, self.backend)
        self.covert_off = (
            None if self.covert else _OTHER_NETWORK if chosen.covert else _SWITCHED_OFF
        )
        self.second, self.second_opinion_off = load_second(chosen, self.description, self.threads)
        self.policy = self.policy_for(chosen)
        covert_file = self.covert.model.digest if self.covert else ""
        self.model_id = cache(partial(model_id, self.backend, self.second, covert_file))
        self.fingerprinter = cache(partial(Fingerprinter, self.backend))
        self.scorer = Scorer(self.backend, self.covert, self.second)
        self._pipeline = Pipeline(
            self.scorer,
            self.policy,
            self.model_id,
            self.fingerprinter,
            self.covert_off,
            self.second_opinion_off,
            chosen.explain,
            self.corrections,
        )
        self._scheduler = Scheduler(self.threads)

    def classify(self, source: Source, *, progress: OnProgress | None = None) -> Result:
        """Judge a path, a file's bytes, an open file, a PIL image or a NumPy array.

        An array is uint8, of height x width x RGB, RGBA or grey. OpenCV's frames are BGR, so give
        `frame[..., ::-1]`. A picture that cannot be read gives an error result, which is flagged.
        `progress` is told the path, and the share judged so far, of a file with several frames.
        """
        return self._scheduler.run(partial(read, self._reporting(progress), source))()

    def classify_many(
        self, sources: Iterable[Source | Result], *, progress: OnProgress | None = None
    ) -> Generator[Result, None, None]:
        """Judge pictures on all cores, giving each result in order as soon as it is ready.

        `sources` is read in another thread, and may reuse a buffer, an image or a path for its next
        picture. A `Result` among them, such as an error met in listing them, keeps its place.
        """
        is_one = isinstance(sources, str | bytes | bytearray | memoryview | os.PathLike)
        if is_one or hasattr(sources, "read") or getattr(sources, "ndim", 4) in (2, 3):
            raise TypeError("classify_many takes several pictures; use classify for one")
        is_listed = type(sources) in (list, tuple)
        pipeline = self._reporting(progress)
        jobs = (_job(pipeline, source, is_listed) for source in sources)
        yield from in_order(jobs, self._scheduler.cores)

    def classify_stream(
        self,
        source: LiveSource,
        *,
        stop: threading.Event | None = None,
        on_connect: Callable[[str], None] = lambda name: None,
    ) -> Generator[Result, None, None]:
        """Watch an RTSP or HTTP address, a camera or a pipe, and give a result for each `event`.

        It drops frames rather than lag, and reconnects. Setting `stop` ends it, after the end of
        an open segment. Raises `PictureError` if no first frame comes.
        """
        stream = Stream(opening_of(source), self._pipeline, self._scheduler, on_connect)
        self.warm_up()
        return stream.events(stop or threading.Event())

    def submit(
        self,
        content: bytes,
        policy: Policy | None = None,
        *,
        fingerprint: bool = False,
        wanted: Wanted = lambda: True,
    ) -> Future[Pending[Result]]:
        """For a server. The future is done once a core's work is; its value waits for a GPU's."""
        pipeline = replace(
            self._pipeline, policy=policy or self.policy, always_fingerprints=fingerprint
        )
        return self._scheduler.submit(partial(read, pipeline, content), wanted)

    def policy_for(self, options: Options) -> Policy:
        covert_threshold = self.covert.model.threshold if self.covert else 1.0
        return Policy.of(options, self.description.thresholds, covert_threshold)

    def warm_up(self) -> None:
        """Import the decoders and run the model once, so that the first picture is not slow.

        The second opinion goes on loading in another thread.
        """
        load_readers()
        load_finder()
        self.backend.warm_up()
        self.classify(Image.new("RGB", (8, 8)))
        if self.second:
            self.second.start_warming_up()

    def _reporting(self, progress: OnProgress | None) -> Pipeline:
        return replace(self._pipeline, on_progress=progress) if progress else self._pipeline


def _job(pipeline: Pipeline, source: Source | Result, is_listed: bool) -> Job[Result]:
    if isinstance(source, Result):
        return Job(lambda core: finished(source))
    # A list cannot reuse anything, so its files are left for the workers to read in parallel.
    is_stable = isinstance(source, ScannedFile) or (is_listed and path_of(source) is not None)
    try:
        copy = source if is_stable else snapshot(source)
    except PictureError as error:
        return _job(pipeline, Result(path_of(source), error=str(error)), is_listed)
    if copy is None:
        return Job(partial(read, pipeline, source), decoded=threading.Event())
    return Job(partial(read, pipeline, copy), size_in_memory(copy))


def _load_covert(options: Options, backend: Backend) -> "CovertScorer | None":
    if not options.covert:
        return None
    from edge.covert.scorer import load_scorer  # OpenCV is slow to import.

    return load_scorer(
        None if options.covert_model is None else Path(options.covert_model), backend
    )
