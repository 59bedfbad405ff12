import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.pipeline.provenance import ScannedFile
from tests.support.commands import BIN, run
from tests.support.models import doubting_model
from tests.support.photos import HIGHER, SAMPLES

NO_NPM = {"PATH": ""}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def infer(folder):
    def infer(*arguments, env=NO_NPM):
        env = env | {"EDGEVEIL_CACHE": str(folder)}
        return run("edge-infer", "--jsonl", SAMPLES / HIGHER, *arguments, env=env)

    return infer


@pytest.fixture
def expected(classifier):
    return classifier.classify(ScannedFile(str(SAMPLES / HIGHER))).to_dict()


def test_it_fetches_once_and_is_offline_afterwards(infer, expected):
    first = infer(env={})
    assert json.loads(first.stdout) == expected
    assert "Fetching" in first.stderr
    later = infer()
    assert (later.stdout, later.stderr) == (first.stdout, "")
    assert infer("--precision", "fp32").returncode == 0


def test_without_npm_or_offline_the_error_names_the_way_out(infer, tmp_path):
    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "npm")}
    for done, cause in ((infer(), "needs npm"), (infer(env=offline), "could not fetch")):
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr.splitlines()[-1]
        assert "--weights" in done.stderr.splitlines()[-1]


def test_other_weights_are_refused(infer, package_file, tmp_path, folder):
    (tmp_path / "short.tgz").write_bytes(package_file.read_bytes()[:-1])
    done = infer("--weights", tmp_path / "short.tgz")
    assert done.returncode == 2
    assert "SHA-256" in done.stderr
    assert not folder.exists()


@pytest.mark.thorough
def test_concurrent_first_runs_agree(infer, package_file, folder, expected):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: infer("--weights", package_file), range(4)))
    assert [json.loads(done.stdout) for done in runs] == [expected] * 4
    assert sorted(path.suffix for path in folder.iterdir()) == [".onnx", ".onnx", ".tgz"]


def test_a_damaged_cache_is_repaired_or_refused(infer, package_file, folder, expected):
    infer("--weights", package_file)
    (model,) = folder.glob("default-*.onnx")
    whole = model.read_bytes()
    middle = len(whole) // 2
    # The second would still load, and give other scores.
    for damaged in (whole[:middle], whole[:middle] + bytes(999) + whole[middle + 999 :]):
        model.write_bytes(damaged)
        assert json.loads(infer().stdout) == expected
        assert model.read_bytes() == whole
    for path in folder.iterdir():
        path.write_bytes(b"")
    assert infer().returncode == 2


@pytest.mark.thorough
def test_a_damaged_second_opinion_is_repaired_when_it_is_needed(
    infer, package_file, folder, tmp_path
):
    doubting = ("--model", doubting_model(tmp_path / "model.onnx"))
    first = infer("--weights", package_file, *doubting).stdout
    (model,) = folder.glob("second-opinion-*.onnx")
    model.write_bytes(model.read_bytes()[:-1] + b"!")
    done = infer(*doubting)
    assert "Building the second opinion" in done.stderr
    assert (done.stdout, json.loads(first)["decided_by"]) == (first, "second_opinion")


@pytest.mark.thorough
def test_a_save_cut_short_leaves_nothing_in_use(infer, package_file, folder, expected):
    folder.mkdir()
    shutil.copy(package_file, folder)
    # A limit on file size stops the model's file part of the way through.
    script = 'ulimit -f 1000; exec "$0" "$1"'
    cut = run(
        "/bin/sh",
        "-c",
        script,
        BIN / "edge-infer",
        SAMPLES / HIGHER,
        env={"EDGEVEIL_CACHE": str(folder)},
    )
    assert "Cannot save" in cut.stderr
    assert list(folder.glob("*.onnx")) == []
    assert json.loads(infer().stdout) == expected
