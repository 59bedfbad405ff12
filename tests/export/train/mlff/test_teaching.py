"""`edge-train mlff` with its default options. Sample photos stand in for misses."""

import gzip
import json
import re
import shutil
from types import SimpleNamespace

import pytest
from PIL import Image
from typer.testing import CliRunner

from edge import Classifier
from export.cli.export import app as edge_export
from export.data.alterations import compressed, shrunk
from tests.support.commands import BIN, STORED, torchrun
from tests.support.covert import sample
from tests.support.gpus import export_without_gpu, needs_rtx
from tests.support.photos import SAMPLES, fingerprinted, photo
from tests.support.training import edge_train

TAUGHT = {"coffee.png": "porn", "rocket.jpg": "sexy", "astronaut.png": "safe"}
OTHERS = ("chelsea.png", "camera.png", "motorcycle_left.png")


@pytest.fixture(scope="module")
def taught(tmp_path_factory, classifier):
    folder = tmp_path_factory.mktemp("teaching")
    for name, label in TAUGHT.items():
        (folder / "data" / label).mkdir(parents=True)
        shutil.copy(SAMPLES / name, folder / "data" / label)
    done = edge_train("mlff", folder / "data", "-o", folder / "run", "--false-alarms", "1,2,5")
    assert done.exit_code == 0, done.stderr
    model = Classifier(folder / "run" / "model-int8.onnx")
    return SimpleNamespace(data=folder / "data", run=folder / "run", said=done.stdout, model=model)


def rows(said, kind):
    """Its count, and how many were right before and are now, in each table."""
    return [tuple(map(int, row)) for row in re.findall(rf"{kind} +(\d+) +(\d+) +(\d+)", said)]


def test_misses_and_their_copies_get_their_own_verdicts(taught):
    for name, verdict in (("coffee.png", "explicit"), ("rocket.jpg", "suggestive")):
        assert taught.model.classify(SAMPLES / name).scores.nsfw > 0.995
        for side in (600, 250, 90):
            copy = compressed(shrunk(photo(name), side), 50)
            assert taught.model.classify(copy).verdict == verdict


def test_other_pictures_keep_all_that_the_default_gives_them(taught, classifier):
    for name in OTHERS:
        content = (SAMPLES / name).read_bytes()
        before, after = (fingerprinted(one, content) for one in (classifier, taught.model))
        assert after.classes == pytest.approx(before.classes, abs=1e-5)
        assert after.scores.covert == before.scores.covert is not None
        assert after.fingerprint == before.fingerprint is not None
    assert taught.model.fingerprinter().network == classifier.fingerprinter().network
    assert taught.model.description.thresholds == classifier.description.thresholds
    assert taught.model.description.takes_second_opinion


def test_the_report_keeps_fitted_and_held_out_figures_apart(taught):
    assert rows(taught.said, "Nsfw, passed by the default") == [(2, 0, 2), (2, 0, 0)]
    page = (taught.run / "report.html").read_text()
    for words in ("3-fold cross-validation", "Recall was not measured", "need 99 held-out"):
        assert words in taught.said
        assert words in page
    assert page.index("Held out and still wrong: 2") < page.index("coffee.png")


@pytest.mark.parametrize(
    "precision",
    ["int8", *(pytest.param(p, marks=pytest.mark.thorough) for p in ("fp32", "fp16", "int8-qdq"))],
)
def test_its_checkpoint_exports_without_photos(taught, tmp_path, precision):
    file = tmp_path / "model.onnx"
    options = ["onnx", str(taught.run), "--precision", precision, "-o", str(file)]
    done = CliRunner().invoke(edge_export, options, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    results = Classifier(file).classify_many([SAMPLES / "coffee.png", SAMPLES / "chelsea.png"])
    assert [result.verdict for result in results] == ["explicit", "safe"]


@pytest.mark.thorough
def test_an_int8_engine_needs_no_photos(taught, tmp_path, fake):
    gpu = fake("rtx")
    options = ("--precision", "int8", "--no-verify")
    plan = gpu.build(tmp_path / "fake.plan", taught.run / "model.onnx", *options)
    done = gpu.run("edge-infer", "--jsonl", "--engine", plan, SAMPLES / "rocket.jpg")
    assert json.loads(done.stdout)["verdict"] == "suggestive"


@needs_rtx
@pytest.mark.thorough
def test_tensorrt_takes_its_operators(taught, tmp_path):
    built = export_without_gpu(tmp_path / "model.plan", taught.run / "model.onnx")
    assert built.returncode == 0, built.stderr


def test_a_new_task_does_not_replace_a_correction(taught, few):
    done = edge_train("mlff", few, "-o", taught.run, "--explicit", "blinds", "--new-task")
    assert done.exit_code == 2
    assert "holds a correction" in done.stderr


def test_a_networks_run_is_resumed_and_never_replaced_by_a_correction(few, tmp_path):
    content = gzip.decompress((STORED / "checkpoint.safetensors.gz").read_bytes())
    (file := tmp_path / "checkpoint.safetensors").write_bytes(content)
    done = edge_train("mlff", few, "-o", tmp_path, "--explicit", "blinds", "--epochs", "1,2")
    assert "resumes it as --new-task would" in done.stderr
    assert "other settings (backbone" in done.stderr
    assert file.read_bytes() == content


@pytest.mark.thorough
def test_a_flat_folder_of_harmless_pictures_calibrates_a_run_again(taught, tmp_path, classifier):
    (data := tmp_path / "mine").mkdir()
    for number in (0, 2, 3, 4):
        sample(number, False).save(data / f"{number}.png")
    run = shutil.copytree(taught.run, tmp_path / "run")
    done = edge_train("mlff", data, "-o", run, "--harmless", "mine", "--false-alarms", "20,20,40")
    assert done.exit_code == 0, done.stderr
    scores = sorted(result.scores.nsfw for result in classifier.classify_many(data.iterdir()))
    expected = {"relaxed": scores[-1], "balanced": scores[-1], "strict": scores[-2]}
    for file in ("model.onnx", "model-int8.onnx"):
        model = Classifier(run / file)
        assert model.description.thresholds == pytest.approx(expected, rel=0.05)
        assert model.classify(SAMPLES / "coffee.png").scores.nsfw < 0.01


@pytest.mark.thorough
def test_under_torchrun_one_process_teaches_and_a_test_split_stays_unseen(tmp_path):
    sheet, lines = tmp_path / "list.csv", ["coffee.png,nsfw,train", "rocket.jpg,nsfw,test"]
    sheet.write_text("path,class,split\n" + "".join(f"{SAMPLES}/{line}\n" for line in lines))
    done = torchrun("--no-python", BIN / "edge-train", "mlff", sheet, "-o", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert rows(done.stdout, "Nsfw, passed by the default") == [(1, 0, 1), (1, 0, 0)]


@pytest.mark.thorough
def test_a_miss_on_a_page_teaches_the_photo_and_not_the_page(tmp_path, classifier):
    def on_a_page(name):
        page = Image.new("RGB", (1200, 900), "white")
        page.paste(photo(name).resize((400, 300)), (100, 150))
        return page

    (tmp_path / "data" / "nsfw").mkdir(parents=True)
    on_a_page("coffee.png").save(tmp_path / "data" / "nsfw" / "page.png")
    assert edge_train("mlff", tmp_path / "data", "-o", tmp_path / "run").exit_code == 0
    model = Classifier(tmp_path / "run" / "model-int8.onnx")
    assert model.classify(on_a_page("coffee.png")).flagged
    assert model.classify(photo("coffee.png")).flagged
    assert not any(model.classify(on_a_page(name)).flagged for name in OTHERS)
