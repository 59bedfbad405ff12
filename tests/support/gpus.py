"""A GPU for the commands under test: the fake one in fake_gpu/, or this machine's own."""

import json
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.commands import run

FAKE = Path(__file__).with_name("fake_gpu")
REAL = pytest.param("real", marks=pytest.mark.gpu)
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
needs_rtx = pytest.mark.skipif(
    bool(find_spec("tensorrt")) or not find_spec("tensorrt_rtx"), reason="needs TensorRT-RTX alone"
)
KINDS = {
    "bindings": {"library": "tensorrt", "version": "11.4.0.106", "binding": "cuda-bindings"},
    "pycuda": {"library": "tensorrt", "version": "10.3.0", "binding": "pycuda"},
    "rtx": {"library": "tensorrt_rtx", "version": "1.7.1.116", "binding": "cuda-bindings"},
}


class Gpu:
    """This machine's own."""

    def __init__(self):
        self.env = {}

    def run(self, *command, **options):
        return run(*command, env=self.env, **options)

    def python(self, code, *arguments):
        return self.run(sys.executable, "-c", code, *arguments)

    def build(self, plan, *arguments):
        done = self.run("edge-export", "engine", "-o", plan, *arguments, timeout=3600)
        assert done.returncode == 0, done.stderr
        return plan


class FakeGpu(Gpu):
    """While the file `hold` exists it finishes no work, and while `crash` exists all work fails."""

    def __init__(self, folder, libcuda, kind="bindings", **changes):
        self._events, self.hold, self.crash = (folder / n for n in ("events", "hold", "crash"))
        self._events.write_text("")
        files = {"events": self._events, "hold": self.hold, "crash": self.crash, "libcuda": libcuda}
        usual = {"gpu": "Fake GPU", "capability": (8, 7), "memory": 1 << 30, "fault": None}
        usual["multiprocessors"] = 8
        settings = json.dumps(usual | files | KINDS[kind] | changes, default=str)
        self.env = {"FAKE_GPU": settings, "PYTHONPATH": str(FAKE / "startup")}

    def events(self, *kinds):
        events = map(json.loads, self._events.read_text().splitlines())
        return [event for event in events if event["event"] in kinds]

    def shapes(self):
        return [tuple(event["shape"]) for event in self.events("run")]


def compile_library(source, library):
    soname = f"-Wl,-soname,{library.name}"
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-shared", "-fPIC", soname, "-o", library, source], check=True)
    return library


@cache
def why_no(module):
    """What keeps this machine's own GPU from being opened after importing `module`, if anything."""
    code = f"import {module}, edge.backends.tensorrt as d; d.open_device().close()"
    done = run(sys.executable, "-c", code)
    return done.returncode and done.stderr.splitlines()[-1].split(": ", 1)[-1].split(";")[0]


def export_without_gpu(plan, *options, hidden=("torch",)):
    """`edge-export engine` with the real TensorRT-RTX, and without the `hidden` modules."""
    code = f"import sys; sys.modules |= dict.fromkeys({hidden})"
    code += "; from export.cli.export import app; app()"
    return run(sys.executable, "-c", code, "engine", "-o", plan, *options, env=NO_GPU)
