"""typings/ against the real libraries. mypy lets the code use nothing that is not in typings/.

cuda-bindings needs no such check: the other tests run the real one, on the fake driver.
"""

import ast
import platform
import re
import shutil
import sys
import tarfile
import zipfile

import pytest

from tests.support.commands import BIN, ROOT, run
from tests.support.gpus import compile_library, needs_rtx
from tests.support.platforms import check, conda
from tests.support.stubs import TYPINGS, declarations

STUB = (TYPINGS / "tensorrt.pyi").read_text()
# What a test must notice: a name that has gone, another count, and other types.
WRONG = """
class IExecutionContext:
    def execute_async_v2(self, stream: int, /) -> bool: ...
    def set_device_memory(self, address: int, /) -> None: ...
    def set_tensor_address(self, address: int, name: str, /) -> bool: ...
    def execute_async_v3(self, stream: int, /) -> None: ...
    engine: ICudaEngine
"""


def download(folder, *arguments, python=sys.executable):
    done = run(python, "-m", "pip", "download", "--no-deps", "--dest", folder, *arguments)
    assert done.returncode == 0, done.stderr
    (file,) = folder.iterdir()
    return file


@pytest.fixture(
    scope="module", params=[pytest.param("10.3.0", marks=pytest.mark.thorough), "11.5.0.63"]
)
def bindings(request, tmp_path_factory):
    """NVIDIA's bindings as `tensorrt`, beside placeholder libraries whose factories all fail."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("the bindings need x86-64 Linux")
    folder, python = tmp_path_factory.mktemp("bindings"), sys.executable
    if request.param == "10.3.0":  # It has no build for today's Python, so this is JetPack 6's.
        if not shutil.which("micromamba"):
            pytest.skip("needs micromamba")
        home = conda(
            tmp_path_factory.mktemp("jetpack") / "python", "linux-64", "python=3.10", "pip"
        )
        check(BIN / "uv", "pip", "install", "--python", python := home / "bin/python", ROOT)
    package = f"tensorrt-cu12-bindings=={request.param}"
    with zipfile.ZipFile(download(folder, package, python=python)) as wheel:
        wheel.extractall(folder)
    package = (folder / "tensorrt_bindings").rename(folder / "tensorrt")
    symbols = run(shutil.which("nm"), "-D", "-u", package / "tensorrt.so").stdout
    factories = re.findall(r"U ((?:create|get|init)[A-Z]\w+)$", symbols, re.M)
    source = folder / "placeholder.c"
    source.write_text("".join(f"void *{name}(void) {{ return 0; }}\n" for name in factories))
    for name in ("nvinfer", "nvinfer_plugin", "nvonnxparser"):
        compile_library(source, package / f"lib{name}.so.{request.param.split('.')[0]}")
    return python, {"PYTHONPATH": str(folder)}


def lacking(module, stub, python=sys.executable, env=None):
    checker = ("-m", "tests.support.stubs", module)
    done = run(python, *checker, input=stub, text=True, env=env, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_tensorrt_has_all_that_is_used(bindings):
    assert lacking("tensorrt", STUB, *bindings) == []
    assert len(lacking("tensorrt", WRONG, *bindings)) == 5


@needs_rtx
def test_tensorrt_rtx_has_all_that_is_used():
    assert lacking("tensorrt_rtx", STUB) == []


UP_TO_THE_FACTORY = """
import edge.backends.tensorrt.backend
from edge.backends.tensorrt.library import LOG, built_here, trt
from export.engine.build import build_plan
from export.engine.progress import monitored

field = trt.PluginTensorDesc()
field.dims = (1, 224, 224, 3)  # A tuple must pass for Dims.
assert [field.dims[axis] for axis in range(len(field.dims))] == [1, 224, 224, 3]
with monitored() as monitor:
    trt.IProgressMonitor.phase_start(monitor, "Building", "", 2)
    assert trt.IProgressMonitor.step_complete(monitor, "Building", 0)
trt.ILogger.log(LOG, trt.ILogger.Severity.WARNING, "not this")
trt.ILogger.log(LOG, trt.ILogger.Severity.ERROR, "the cause")
try:
    build_plan(b"", [], built_here("GPU"))
except edge.ModelError as error:
    print(error)
"""


def test_the_code_runs_on_the_real_bindings_as_far_as_they_go(bindings):
    python, env = bindings
    done = run(python, "-c", UP_TO_THE_FACTORY, env=env)
    assert done.stdout.startswith("TensorRT cannot start (the cause); check"), done.stderr


@pytest.mark.thorough  # Only a change to the stubs can fail it.
def test_pycuda_has_all_that_is_used(tmp_path):
    """Its source must export each name, and its reference give the same parameters."""
    options = ("--no-binary", "pycuda", "--no-build-isolation")
    with tarfile.open(download(tmp_path, *options, "pycuda==2026.1")) as archive:
        source, reference = (
            archive.extractfile(f"pycuda-2026.1/{name}").read().decode()
            for name in ("src/wrapper/wrap_cudadrv.cpp", "doc/driver.rst")
        )
    for path, node in declarations((TYPINGS / "pycuda/driver.pyi").read_text()).items():
        # A class's bindings are one statement, and its reference runs to the next class.
        code, text = source, reference
        if len(path) == 2:
            code = re.search(rf'\(\s*"{path[0]}"[,)].*?\n *;', source, re.S)[0]
            text = re.search(rf"class:: {path[0]}\b.*?(?=\n\.\. class::)", reference, re.S)[0]
        name = path[0] if path[-1] == "__init__" else path[-1]
        assert re.search(rf'"{name}"|(DEF_SIMPLE_METHOD|DECLARE_EXC)\({name}\b', code), path
        if isinstance(node, ast.FunctionDef) and name != "__int__":
            given = [argument.arg for argument in node.args.args if argument.arg != "self"]
            real = re.findall(r"(\w+)(=[^,]+)?", re.search(rf":: {name}\((.*)\)", text)[1])
            assert given == [parameter for parameter, _ in real[: len(given)]], path
            assert all(default for _, default in real[len(given) :]), path
