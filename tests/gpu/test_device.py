"""The two devices by themselves, which needs no TensorRT, and the fake's own strictness."""

import pytest

from tests.support.gpus import REAL, why_no

ROUND_TRIP = """
from edge.backends.tensorrt import open_device
device = open_device()
source, target, address = device.pin(4096), device.pin(4096), device.allocate(4096)
def work():
    device.upload(address, source)
    device.download(target, address)
again = device.capture(work)
for value, launch in enumerate((work, again, again)):
    source[:] = value
    launch()
    device.synchronise()
    assert (target == value).all()
print(address % 256, device.stream != 0, device.capability >= (5, 0), again is not work)
print(type(device).__name__)
del source, target
device.close()
"""


@pytest.mark.parametrize("which", ["bindings", "pycuda", REAL])
def test_bytes_go_there_and_back(gpu_of, which):
    if which == "real" and (reason := why_no("edge")):
        pytest.skip(f"needs a GPU: {reason}")
    done = gpu_of(which).python(ROUND_TRIP)
    assert done.stderr == ""
    has_graphs = "BindingsDevice" in done.stdout
    assert done.stdout.splitlines()[0] == f"0 True True {has_graphs}"
    assert which == "real" or has_graphs == (which == "bindings")


OPEN = """
import sys, threading, pathlib
from edge.backends.tensorrt.contexts import Contexts
from edge.backends.tensorrt import open_device
from edge.backends.tensorrt.plan import Plan
from edge.backends.tensorrt.profiles import Shape
device = open_device()
host, address = device.pin(4096), device.allocate(256)
contexts = Contexts(Plan.load(pathlib.Path(sys.argv[1])), device)
"""
SHORT_INPUT = """
context = contexts.for_shape(Shape(1, 64, 64))
context.set_tensor_address("pixels", address)
context.execute_async_v3(device.stream)
device.synchronise()
"""
ELSEWHERE = "thread = threading.Thread(target=lambda: {}); thread.start(); thread.join()"


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        ("contexts.for_shape(Shape(9, 224, 224))", "outside the profile"),
        (SHORT_INPUT, "a short device buffer"),
        ("device.download(host[:256], address); print(host[0])", "Segmentation fault"),
        ("device.upload(address, host[:256]); host[0] = 1", "Segmentation fault"),
        (ELSEWHERE.format("device.synchronise()"), "wrong thread"),
        (ELSEWHERE.format("contexts.for_shape(Shape(1, 64, 64))"), "wrong thread"),
        ("contexts.close()", "never freed"),
    ],
    ids=["shape", "buffer", "early read", "early write", "stream", "engine", "leak"],
)
def test_the_fake_is_strict(fake, tiny_plans, misuse, complaint):
    no_core = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    done = fake().python(f"{no_core}\n{OPEN}\n{misuse}", tiny_plans())
    assert done.returncode != 0
    assert complaint in done.stderr
