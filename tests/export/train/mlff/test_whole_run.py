"""One real run of the command, and all that a user does with it."""

import json
import subprocess
import urllib.request

import pytest

from edge import Classifier
from edge.backends.tensorrt.plan import Plan
from export.data.labelled import read_labelled
from export.train.mlff.trainer import FUSED, PT_CNN
from tests.support.commands import BIN, run, serving, torchrun
from tests.support.gpus import export_without_gpu, needs_rtx
from tests.support.training import SMALL, assert_same_state, checkpoint_of, write_task

OPTIONS = (*SMALL, "--epochs", "2,3", "--keep-aspect", "--cpu")


def kill(task, output, after_line, in_mid_epoch=False):
    often = ("--checkpoint-every", "0") * in_mid_epoch
    command = [BIN / "edge-train", "mlff", task, "-o", output, *OPTIONS, *often]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(after_line in line for line in process.stderr)
        while in_mid_epoch and checkpoint_of(output).record["position"]["step"] < 2:
            assert process.poll() is None
        process.kill()


def right_share(records):
    assert len(records) == 40
    return sum(r["flagged"] == ("/blinds/" in r["path"]) for r in records) / len(records)


@pytest.mark.thorough
@needs_rtx
def test_from_a_folder_to_an_engine_though_killed_on_the_way(task, tmp_path, fake):
    folder, new = tmp_path / "run", write_task(tmp_path / "new", range(1000, 1020))
    kill(task, folder, "epoch 1 of 2", in_mid_epoch=True)
    stopped = checkpoint_of(folder)
    assert stopped.record["position"]["stage"] == PT_CNN
    assert len(stopped.parts["sampler"]["hard"]) > 0
    (folder / f"{'0' * 32}.part").touch()
    done = run("edge-train", "mlff", task, "-o", folder, *OPTIONS)
    assert done.returncode == 0, done.stderr
    assert "Resuming after 1 epochs" in done.stderr
    assert "Warning" not in done.stderr
    assert "Do not rely" not in done.stdout
    assert not list(folder.glob("*.part"))

    kill(task, tmp_path / "unbroken", "Exporting")
    assert_same_state(checkpoint_of(folder), checkpoint_of(tmp_path / "unbroken"))
    stages = [epoch[0] for epoch in checkpoint_of(folder).record["position"]["history"]]
    assert stages == [PT_CNN] * 2 + [FUSED] * 3

    model = folder / "model.onnx"
    judged = run("edge-infer", "--jsonl", "--model", model, new)
    records = [json.loads(line) for line in judged.stdout.splitlines()]
    assert right_share(records) >= 0.9
    assert "another network" in records[0]["covert_off"]
    gpu = fake("rtx")  # The real plan, below, cannot run without a real GPU.
    engine = gpu.build(tmp_path / "fake.plan", model, "--precision", "fp32", "--no-verify")
    on_gpu = gpu.run("edge-infer", "--jsonl", "--engine", engine, new)
    assert right_share([json.loads(line) for line in on_gpu.stdout.splitlines()]) >= 0.9
    with serving("--engine", engine, env=gpu.env) as server:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert len(json.load(direct.open(f"{server.url}/v1/health"))["sizes"]) > 1
        for record in (records[0], records[-1]):
            with open(record["path"], "rb") as file:
                body = file.read()
            url = f"{server.url}/v1/batch?lengths={len(body)}"
            (answer,) = json.load(direct.open(url, body))["results"]
            assert answer["scores"] == pytest.approx(record["scores"], abs=1e-5)
            assert answer["fingerprint"]

    built = export_without_gpu(tmp_path / "model.plan", model)
    assert built.returncode == 0, built.stderr
    plan, classifier = Plan.load(tmp_path / "model.plan"), Classifier(model)
    assert "RTX" in plan.built.library
    assert plan.description.thresholds == classifier.description.thresholds

    assert "fidelity gate passed" in done.stdout
    integer = Classifier(folder / "model-int8.onnx", precision="int8")
    results = integer.classify_many(record["path"] for record in records)
    assert right_share([result.to_dict() for result in results]) >= 0.9

    validation = [p for p in read_labelled(folder / "splits.csv") if p.split == "validation"]
    others = [classifier.classify(p.path).scores.nsfw for p in validation if p.label == "open"]
    assert classifier.description.thresholds["strict"] == pytest.approx(max(others), abs=2e-6)
    page = tmp_path / "page.html"
    evaluated = gpu.run(
        "edge-train", "evaluate", folder / "splits.csv", "--engine", engine, "-o", page
    )
    assert evaluated.stdout.splitlines()[:9] == done.stdout.splitlines()[1:10]


@pytest.mark.thorough
def test_torchrun_runs_the_command_and_its_checkpoint_exports(task, tmp_path):
    folder = tmp_path / "run"
    done = torchrun("--no-python", BIN / "edge-train", "mlff", task, "-o", folder, *OPTIONS)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("On the test pictures") == 1
    assert run("edge-export", "onnx", folder, "-o", tmp_path / "again.onnx").returncode == 0
    first, again = (Classifier(file) for file in (folder / "model.onnx", tmp_path / "again.onnx"))
    assert first.classify(task / "open" / "0.jpg") == again.classify(task / "open" / "0.jpg")
    thresholds = first.description.thresholds
    assert again.description.thresholds == pytest.approx(thresholds, abs=1e-4)
    for precision in ("int8", "int8-qdq"):
        options = ("--precision", precision, "--calibrate", task, "-o", tmp_path / "int8.onnx")
        exported = run("edge-export", "onnx", folder / "checkpoint.safetensors", *options)
        assert "Fidelity gate under ONNX Runtime passed" in exported.stderr
        assert Classifier(tmp_path / "int8.onnx").classify(task / "blinds" / "0.jpg").flagged
