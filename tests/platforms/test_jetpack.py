"""The documented Jetson install, on a replica of JetPack 6's Python. It is x86-64, with no GPU."""

import os

import pytest

from tests.support.photos import HIGHER, SAMPLES
from tests.support.platforms import check, conda, documented, needs, repository

pytestmark = [pytest.mark.thorough, needs("micromamba", "g++")]
SYSTEM = ("packaging==21.3", "numpy==1.21.5", "setuptools==59.6.0")
CUDA = ("cuda-cudart-dev", "cuda-driver-dev", "cuda-nvcc-tools", "cuda-crt-dev_linux-64")
CUDA += ("cuda-profiler-api", "libcurand-dev", "cuda-version=12")


def test_the_documented_commands(tmp_path, classifier):
    system = conda(tmp_path / "system", "linux-64", "python=3.10", "pip", *CUDA)
    check(system / "bin/pip", "install", *SYSTEM)
    # A new environment gets Ubuntu 22.04's pip, as it would there.
    bundled = system / "lib/python3.10/ensurepip"
    check(system / "bin/pip", "download", "-d", tmp_path, "pip==22.0.2")
    (newer,) = bundled.glob("_bundled/pip-*.whl")
    newer.unlink()
    (older,) = tmp_path.glob("pip-*.whl")
    older.rename(newer.with_name(older.name))
    source = (bundled / "__init__.py").read_text()
    (bundled / "__init__.py").write_text(source.replace(newer.name.split("-")[1], "22.0.2"))

    toolkit, clone = system / "targets/x86_64-linux", repository(tmp_path / "clone")
    env = {"PATH": f"{system / 'bin'}:{os.environ['PATH']}", "CUDA_ROOT": str(toolkit)}
    env |= {"CPATH": f"{toolkit}/include", "CC": "gcc", "CXX": "g++"}
    env |= {"LIBRARY_PATH": f"{toolkit}/lib:{toolkit}/lib/stubs"}
    commands = documented("gpu.md", "sh", "--system-site-packages").splitlines()
    assert commands[0].startswith("sudo apt install")
    check("bash", "-ec", commands[1], cwd=clone, env=env)
    assert check(clone / ".venv/bin/pip", "--version").startswith("pip 22.0.2")
    check("bash", "-ec", "\n".join(commands[2:]), cwd=clone, env=env)

    assert "safe" in check(clone / ".venv/bin/edge-infer", SAMPLES / HIGHER)
    # NVIDIA's stub stands for the driver. A build against another NumPy would fail to import.
    (tmp_path / "libcuda.so.1").symlink_to(toolkit / "lib/stubs/libcuda.so")
    stub = {"LD_LIBRARY_PATH": f"{tmp_path}:{toolkit}/lib"}
    code = "import numpy, pycuda.driver; print(numpy.__version__)"
    assert check(clone / ".venv/bin/python", "-c", code, env=stub) >= "1.26"
