"""The one thread that owns the GPU, and gathers whatever is waiting into batches."""

import threading
import weakref
from collections import defaultdict
from concurrent.futures import Future
from contextlib import closing
from queue import SimpleQueue
from typing import NamedTuple

from edge.backends.interface import Outputs, Pending
from edge.backends.tensorrt.contexts import check_compatible
from edge.backends.tensorrt.device import Bytes
from edge.backends.tensorrt.library import check_card
from edge.backends.tensorrt.opening import open_device
from edge.backends.tensorrt.plan import Plan
from edge.backends.tensorrt.runner import Runner
from edge.errors import GpuError, ModelError, one_line


class _Request(NamedTuple):
    pixels: Bytes
    answer: Future[Outputs]


_Queue = SimpleQueue[_Request | None]
"""None asks the thread to end."""


class GpuThread:
    """It ends, and frees the GPU, on `close`, when this object is dropped, or at exit."""

    def __init__(self, plan: Plan) -> None:
        check_compatible(plan)
        self._queue, self._accepting = _Queue(), threading.Lock()
        opened: Future[str] = Future()
        self._thread = threading.Thread(
            target=_gpu_loop, args=(plan, self._queue, opened), name="edgeveil-gpu", daemon=True
        )
        self._thread.start()
        self.close = weakref.finalize(self, _stop, self._thread, self._queue, self._accepting)
        self.gpu = opened.result()

    def start(self, pixels: Bytes) -> Pending[Outputs]:
        """(N, H, W, 3) pixels of a size that the plan takes. They must stay unchanged meanwhile."""
        if self._thread.is_alive():
            with self._accepting:  # A request queued after the stop would never be answered.
                if self.close.alive:
                    self._queue.put(request := _Request(pixels, Future()))
                    return request.answer.result
        raise ModelError("the engine is closed; a forked process needs a Classifier of its own")


def _stop(thread: threading.Thread, queue: _Queue, accepting: threading.Lock) -> None:
    if not thread.is_alive():
        return
    with accepting:
        queue.put(None)
    if thread is not threading.current_thread():  # The garbage collector runs on any thread.
        thread.join()


def _gpu_loop(plan: Plan, queue: _Queue, opened: Future[str]) -> None:
    try:
        device = open_device()
    except Exception as error:
        opened.set_exception(_detached(error))
        return
    with closing(device):
        try:
            check_card(device)
            check_compatible(plan, device.name)
            runner = Runner(plan, device)
        except Exception as error:
            opened.set_exception(_detached(error))
            return
        with closing(runner):
            opened.set_result(device.name)
            _serve(runner, queue)


def _serve(runner: Runner, queue: _Queue) -> None:
    while True:
        # There is no timer. A lone request runs at once; those that come meanwhile run together.
        waiting = [queue.get()]
        waiting += [queue.get() for _ in range(queue.qsize())]
        by_size = defaultdict(list)
        for request in filter(None, waiting):
            by_size[request.pixels.shape[1:]].append(request)
        for requests in by_size.values():
            _answer(runner, requests)
        if None in waiting:
            return


def _answer(runner: Runner, requests: list[_Request]) -> None:
    try:
        outputs = runner.run([picture for request in requests for picture in request.pixels])
    except Exception as error:
        for request in requests:
            request.answer.set_exception(GpuError(str(_detached(error))))
        return
    end = 0
    for request in requests:
        start, end = end, end + len(request.pixels)
        request.answer.set_result(Outputs(*(output[start:end] for output in outputs)))


def _detached(error: Exception) -> ModelError:
    """Without its traceback, whose GPU objects would otherwise be freed on another thread."""
    if isinstance(error, ModelError):
        return ModelError(str(error))
    cause = f"{type(error).__name__}: {one_line(error)}"
    return ModelError(f"TensorRT failed ({cause}); check that it suits the driver (docs/gpu.md)")
