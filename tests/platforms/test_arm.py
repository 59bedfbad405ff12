"""The plain install on aarch64, emulated by qemu-user, with conda-forge's Python 3.10."""

import os

import pytest

from edge import Classifier
from export.verify.fidelity import BORDERLINE, measure_fidelity
from harness.fidelity import nsfw_scores
from tests.support.commands import BIN, ROOT
from tests.support.platforms import check, conda, needs, records, wheel

LIBRARIES = "/usr/aarch64-linux-gnu"

pytestmark = [pytest.mark.thorough, needs("qemu-aarch64", "micromamba")]
# Emulated, a picture takes a second or two, so these are the tests that judge few.
TESTS = [
    "tests/edge/test_policy.py",
    "tests/edge/media/test_appearance.py",
    "tests/edge/scan/test_listing.py",
    "tests/edge/models/test_int8.py::test_the_back_ends_rgbx_gives_what_rgb_does",
    "tests/edge/covert/test_score.py::test_the_kernels_products_are_exact",
    "tests/edge/covert/test_score.py::test_a_score_is_the_same_in_any_batch",
    "tests/edge/test_classifier.py::test_arrays_open_files_and_memoryviews",
    "tests/edge/pipeline/test_fingerprint.py::test_a_stored_fingerprint_still_holds_in_either_precision",
    "tests/server/test_clients.py::test_a_batch_keeps_the_order_of_its_files",
]


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    if not os.path.isdir(LIBRARIES):
        pytest.skip("needs Debian's libc6-arm64-cross")
    folder = (
        conda(tmp_path_factory.mktemp("arm") / "python", "linux-aarch64", "python=3.10") / "bin"
    )
    # A Jetson Orin's cores have this one's dot products. With -0, child processes are emulated too.
    (python := folder / "python").unlink()
    emulator = f'qemu-aarch64 -cpu cortex-a76 -L {LIBRARIES} -0 "$0"'
    python.write_text(f'#!/bin/sh\nexec {emulator} {folder}/python3.10 "$@"\n')
    python.chmod(0o755)
    check(BIN / "uv", "pip", "install", "--python", python, wheel(folder.parent))
    return folder


def test_int8_passes_the_fidelity_gate(arm, known):
    """The first network alone, against this machine's float model."""
    photos = [path for path, scores in known.items() if sum(scores) > BORDERLINE]
    exact = nsfw_scores(Classifier(precision="fp32", second_opinion=False), photos)
    judged = records(check(arm / "edge-infer", "--jsonl", "--no-second-opinion", *photos))
    fidelity = measure_fidelity(exact, [one["scores"]["nsfw"] for one in judged])
    print(fidelity)
    assert fidelity.outcome == "passed"


def test_a_first_run_and_the_quicker_tests(arm):
    tools = (
        "pytest",
        "pytest-timeout",
        "hypothesis",
        "scikit-image",
        "av",
        "pypdfium2",
        "requests",
    )
    check(BIN / "uv", "pip", "install", "--python", arm / "python", *tools)
    print(check(arm / "python", "-m", "pytest", "-q", "--timeout=0", *TESTS, cwd=ROOT))
