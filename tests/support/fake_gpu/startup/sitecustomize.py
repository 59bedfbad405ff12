"""With this folder on PYTHONPATH, a process has the fake GPU that FAKE_GPU describes."""

import faulthandler
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

sys.path.append(str(Path(__file__).parents[4]))
from tests.support.fake_gpu import driver, libcuda, pycuda, tensorrt


def install(name, **contents):
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(contents, __name__=name, __spec__=ModuleSpec(name, None))


faulthandler.enable()
sys.modules |= dict.fromkeys(["tensorrt", "tensorrt_rtx", "pycuda"])  # Hides the real ones.
if library := driver.SETTINGS["library"]:
    install(library, **vars(tensorrt))
if driver.SETTINGS["binding"] == "cuda-bindings":
    libcuda.install()
else:
    sys.modules["cuda"] = None
if driver.SETTINGS["binding"] == "pycuda":
    install("pycuda", driver=pycuda)
if driver.has_fault("cores off"):

    @sys.addaudithook
    def abort_as_onnx_runtime_does(event, facts):
        if event == "import" and facts[0].startswith("onnxruntime"):
            os.abort()
