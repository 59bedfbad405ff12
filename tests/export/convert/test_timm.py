import json
import shutil
from collections import Counter

import numpy as np
import onnx
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import save_file
from typer.testing import CliRunner

from edge import Classifier
from edge.backends.onnxruntime import OnnxRuntimeBackend, open_session
from edge.media.views import read_view
from export.cli import export
from export.quantise.calibration import measure
from export.quantise.cpu import to_cpu_int8
from export.quantise.symmetric import to_symmetric_int8
from export.to_onnx import to_onnx
from tests.support.gpus import export_without_gpu, needs_rtx
from tests.support.photos import fingerprinted, pixels
from tests.support.training import train, write_task

NAME = "mobilenetv3_small_100.lamb_in1k"


def edge_export(*arguments):
    return CliRunner().invoke(export.app, ["onnx", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "timm").mkdir()
    for file in ("config.json", "model.safetensors"):
        shutil.copyfile(hf_hub_download(f"timm/{NAME}", file), tmp_path / "timm" / file)
    return tmp_path / "timm"


def with_arguments(folder, **arguments):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_args": arguments}))


def timms_own(model, picture):
    settings = model.pretrained_cfg
    scaled = (picture / 255 - settings["mean"]) / settings["std"]
    with torch.no_grad():
        return model.eval()(torch.tensor(scaled).float().permute(2, 0, 1)[None]).softmax(1)[0]


@pytest.mark.thorough  # The tests below have the same weights, from a folder.
def test_a_classifier_from_the_hub_keeps_its_scores(tmp_path):
    cats = ("--explicit", "tabby, Tiger Cat", "--explicit", "egyptian cat")
    done = edge_export(NAME, "-o", tmp_path / "cats.onnx", *cats)
    assert done.exit_code == 0, done.stderr
    classifier = Classifier(tmp_path / "cats.onnx")
    cat, coffee = (pixels(name) for name in ("chelsea.png", "coffee.png"))
    result = classifier.classify(Image.fromarray(cat))
    theirs = timms_own(timm.create_model(NAME, pretrained=True), cat)
    assert result.scores.explicit == pytest.approx(float(theirs[[281, 282, 285]].sum()), abs=1e-4)
    assert (result.verdict, classifier.classify(Image.fromarray(coffee)).verdict) == (
        "explicit",
        "safe",
    )
    assert len(set(classifier.description.labels)) == 1000
    assert "another network" in result.covert_off

    copies = (cat, pixels("chelsea.png", 150, 225), coffee)
    prints = [int(fingerprinted(classifier, Image.fromarray(p)).fingerprint, 16) for p in copies]
    assert (prints[0] ^ prints[1]).bit_count() < 64 < (prints[0] ^ prints[2]).bit_count()


@pytest.mark.thorough
@needs_rtx
def test_a_transformer_with_its_own_class_names_reaches_an_engine(tmp_path):
    """Random weights, in the architecture and form of Marqo/nsfw-image-detection-384."""
    torch.manual_seed(0)
    model = timm.create_model(architecture := "vit_tiny_patch16_384", num_classes=2)
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    config = {"architecture": architecture, "num_classes": 2, "label_names": ["NSFW", "SFW"]}
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"pretrained_cfg": model.pretrained_cfg})
    )
    file = tmp_path / "vit.onnx"
    assert edge_export(tmp_path, "-o", file).exit_code == 0
    picture = pixels("coffee.png", 384, 384)
    result = fingerprinted(Classifier(file), Image.fromarray(picture))
    expected = float(timms_own(model, picture)[0])
    assert result.scores.explicit == pytest.approx(expected, abs=1e-4)
    assert result.fingerprint
    built = export_without_gpu(tmp_path / "vit.plan", file)
    assert built.returncode == 0, built.stderr


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"),
            "no model.safetensors",
        ),
        (lambda f: (f / "model.safetensors").write_bytes(b"half"), "is damaged"),
        (lambda f: (f / "config.json").write_text('{"model_type": "vit"}'), "not a timm model"),
        (lambda f: (f / "config.json").write_text('{"architecture": "new"}'), "no architecture"),
        (lambda f: with_arguments(f, newer=1), "cannot build it"),
        (lambda f: with_arguments(f, checkpoint_path="a.pt"), "may not have checkpoint_path"),
    ],
)
def test_a_folder_that_cannot_be_used_is_one_line(folder, damage, message):
    damage(folder)
    done = edge_export(folder, "-o", folder / "m.onnx", "--explicit", "tabby")
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (folder / "m.onnx").exists()


def test_classes_that_are_not_obvious_must_be_named(folder):
    done = edge_export(folder, "-o", folder / "m.onnx")
    assert done.exit_code == 2
    assert "more. Name each explicit class with --explicit" in done.stderr


def test_a_backbone_from_a_folder_is_fine_tuned_above_its_frozen_levels(folder, tmp_path):
    task = write_task(tmp_path / "task", range(40))
    network, description, state = train(task, tmp_path / "run", backbone=str(folder))
    assert state.record["position"]["history"][-1][2] > 0.95
    assert [level.channels for level in description.levels] == [16, 24, 48, 576]
    assert str(tmp_path) not in description.to_json()
    before = timm.create_model(NAME, pretrained=True).state_dict()
    after = network.backbone.model.state_dict()
    moved = {name[:8] for name in before if not torch.equal(before[name], after[name])}
    assert moved == {"blocks.2", "blocks.3", "blocks.4", "blocks.5"}


@pytest.mark.thorough
@needs_rtx
@pytest.mark.parametrize(
    ("name", "from_scratch"),
    [(NAME, False), ("mobilenetv2_100.ra_in1k", False), ("resnet18", True)],
)
def test_a_trained_backbone_exports_and_builds(tmp_path, name, from_scratch):
    task = write_task(tmp_path / "task", range(40))
    network, description, _ = train(
        task, tmp_path / "run", backbone=name, from_scratch=from_scratch
    )
    onnx.save(model := to_onnx(network, description), file := tmp_path / "model.onnx")
    batch = pixels("coffee.png", 97, 130)[None]
    with torch.no_grad():
        expected = network(torch.tensor(batch))[0].softmax(1)
    found = open_session(file.read_bytes(), 1).run(None, {"pixels": batch})[0]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    built = export_without_gpu(tmp_path / "model.plan", file)
    assert built.returncode == 0, built.stderr

    pictures = np.stack([read_view(path, description) for path in task.rglob("*.jpg")])
    forms = (
        model,
        to_cpu_int8(model, pictures),
        to_symmetric_int8(model, measure(model, pictures)),
    )
    convolutions = Counter(node.op_type for node in model.graph.node)["Conv"]
    assert Counter(node.op_type for node in forms[1].graph.node)["QLinearConv"] == convolutions
    assert Counter(node.op_type for node in forms[2].graph.node)["QuantizeLinear"] > convolutions
    exact, *rounded = (
        OnnxRuntimeBackend(form.SerializeToString(), 1).start(pictures)().probabilities
        for form in forms
    )
    for one in rounded:
        assert 0 < np.abs(one - exact).mean() < 0.25
