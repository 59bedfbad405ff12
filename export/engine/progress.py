"""A build's progress bars, and stopping it with Ctrl-C."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from edge.backends.tensorrt.library import trt


class _Monitor(trt.IProgressMonitor):
    def __init__(self, bars: Progress) -> None:
        trt.IProgressMonitor.__init__(self)
        self.interrupted = False
        self._bars, self._whole = bars, ("", 0)
        self._phases: dict[str, TaskID] = {}

    def phase_start(self, phase_name: str, parent_phase: str | None, num_steps: int) -> None:
        if parent_phase is None:
            self._whole = phase_name, num_steps
        # There are thousands of short phases, and each new bar is drawn at once.
        if num_steps > 1 or parent_phase is None:
            self._phases[phase_name] = self._bars.add_task(phase_name, total=num_steps)

    def step_complete(self, phase_name: str, step: int) -> bool:
        if phase_name in self._phases:
            self._bars.update(self._phases[phase_name], completed=step + 1)
        if self._bars.disable and phase_name == self._whole[0]:  # In a log, a line for each step.
            print(f"{phase_name}: {step + 1} of {self._whole[1]}", file=sys.stderr, flush=True)
        return not self.interrupted

    def phase_finish(self, phase_name: str) -> None:
        if phase_name in self._phases:
            self._bars.remove_task(self._phases.pop(phase_name))


@contextmanager
def monitored() -> Iterator[trt.IProgressMonitor]:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:
        monitor = _Monitor(bars)
        # TensorRT would swallow a KeyboardInterrupt that was raised in one of its callbacks.
        before = signal.signal(signal.SIGINT, lambda *_: setattr(monitor, "interrupted", True))
        try:
            yield monitor
        finally:
            signal.signal(signal.SIGINT, before)
    if monitor.interrupted:
        raise KeyboardInterrupt
