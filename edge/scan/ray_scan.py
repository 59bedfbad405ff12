"""The classifier on Ray Data, with one model in each worker. Only paths and records travel."""

import json
import logging
import math
import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import ray
from numpy.typing import NDArray

from edge.classifier import Classifier
from edge.errors import EdgeVeilError, ModelError, one_line
from edge.options import Options
from edge.parallel import keep_opencv_to_one_thread
from edge.pipeline.provenance import ScannedFile
from edge.policy import Policy
from edge.result import Result
from edge.scan.inputs import Input

_BLOCK = 32
# The listing is handed over in parts, so that its length does not matter. Each starts the workers
# anew, which takes seconds; this many files take a worker a minute or more.
FILES_PER_WORKER = 10_000
_CORES_PER_GPU = 4
# A file that kills every worker that opens it must not be tried for ever.
_RETRIES = 4

Batch = Mapping[str, NDArray[Any]]


class RayClassifier:
    """What a scan needs of a `Classifier`, on Ray. It takes files, and not standard input."""

    def __init__(self, options: Options) -> None:
        on_gpu = options.engine is not None
        available = ray.cluster_resources()
        cores, gpus = int(available.get("CPU", 0)), int(available.get("GPU", 0))
        threads = options.threads
        if threads is None:
            threads = max(1, min(_CORES_PER_GPU, cores // max(gpus, 1))) if on_gpu else 1
        self._workers = min(cores // threads, gpus) if on_gpu else cores // threads
        if not self._workers:
            needs = f"{threads} cores" + " and a GPU" * on_gpu
            raise EdgeVeilError(f"a worker needs {needs}, and Ray has no room for one")
        self._needs: dict[str, Any] = {"num_cpus": threads, "num_gpus": int(on_gpu)}
        files: dict[str, Any] = {
            k: one.absolute() for k, one in vars(options).items() if isinstance(one, Path)
        }
        self._options = replace(options, threads=threads, **files)
        # This also finds a wrong option, and fetches the weights, before many workers all do.
        describe = ray.remote(max_calls=1, **self._needs)(_describe)
        try:
            facts = ray.get(describe.remote(self._options))
        except ray.exceptions.RayError as error:
            raise _as_ours(error) from error
        self.policy, self.covert_off, self.second_opinion_off, self._model_id = facts

    def model_id(self) -> str:
        return str(self._model_id)

    def classify_many(
        self, inputs: Iterable[Input], *, progress: object = None
    ) -> Generator[Result, None, None]:
        """Workers report no `progress` within a file."""
        remaining = iter(inputs)
        while part := list(islice(remaining, FILES_PER_WORKER * self._workers)):
            results = self._classify([one for one in part if isinstance(one, ScannedFile)])
            for one in part:
                assert isinstance(one, Result | ScannedFile)
                yield one if isinstance(one, Result) else replace(next(results), path=one.path)
            next(results, None)  # Finishing the generator stops its workers.

    def _classify(self, files: list[ScannedFile]) -> Iterator[Result]:
        if not files:
            return
        _configure()
        # As JSON, which can hold a name that is not UTF-8. A worker has another current folder.
        absolute = (replace(one, path=os.path.join(os.getcwd(), one.path)) for one in files)
        rows = [{"file": json.dumps(vars(one))} for one in absolute]
        blocks = math.ceil(len(rows) / _BLOCK)
        workers = min(self._workers, blocks)
        # It goes on with fewer workers, if the cluster is busy or loses a machine.
        pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers)
        dataset = ray.data.from_items(rows, override_num_blocks=blocks).map_batches(
            _Worker,
            fn_constructor_args=[self._options],
            batch_size=None,
            compute=pool,
            max_task_retries=_RETRIES,
            **self._needs,
        )
        try:
            for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
                yield from (Result.from_dict(json.loads(record)) for record in batch["record"])
        except ray.exceptions.RayError as error:
            raise _as_ours(error) from error


class _Worker:
    def __init__(self, options: Options) -> None:
        self._classifier = _classifier(options)

    def __call__(self, batch: Batch) -> Batch:
        results = self._classifier.classify_many(
            [ScannedFile(**json.loads(file)) for file in batch["file"]]
        )
        return {"record": np.array([json.dumps(one.to_dict()) for one in results], object)}


def _classifier(options: Options) -> Classifier:
    keep_opencv_to_one_thread()
    return Classifier(options)


def _describe(options: Options) -> tuple[Policy, str | None, str | None, str]:
    classifier = _classifier(options)
    return (
        classifier.policy,
        classifier.covert_off,
        classifier.second_opinion_off,
        classifier.model_id(),
    )


def _configure() -> None:
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.print_on_execution_start = False
    context.enable_auto_log_stats = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    # There is no other way to limit the tries.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")


def _as_ours(error: ray.exceptions.RayError) -> EdgeVeilError:
    cause = getattr(error, "cause", None)
    if isinstance(cause, EdgeVeilError | ValueError):
        return ModelError(str(cause))
    last_line = str(cause or error).strip().rsplit("\n", 1)[-1]
    return EdgeVeilError(f"a Ray worker failed: {one_line(last_line)}")
