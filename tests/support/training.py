"""A harmless task that a small network learns in seconds, and training without the command."""

from dataclasses import replace

import torch
from typer.testing import CliRunner

from export.cli.train import app
from export.data.label_map import choose_label_map
from export.data.labelled import read_labelled
from export.train.mlff import dataset, run
from export.train.mlff.checkpoint import Checkpoint
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.folder import RunFolder
from export.train.mlff.model_config import choose_config
from export.train.mlff.recipes import choose_recipe
from tests.support.covert import sample

CPU = ProcessGroup(torch.device("cpu"))
RATES = {"relaxed": 0.001, "balanced": 0.01, "strict": 0.05}
SMALL = ("--explicit", "blinds", "--backbone", "alexnet-slim", "--size", "80", "--batch", "16")


def write_task(folder, numbers):
    """Parts of sample photos, seen through blinds or not. Each has the same scenes."""
    for name in ("blinds", "open"):
        (folder / name).mkdir(parents=True)
        for number in numbers:
            sample(number, name == "blinds").resize((120, 90)).save(folder / name / f"{number}.jpg")
    return folder


def edge_train(*arguments, **options):
    """In this process, which has imported PyTorch already."""
    arguments = list(map(str, arguments))
    return CliRunner().invoke(app, arguments, catch_exceptions=False, **options)


def prepared(data, processes=CPU):
    listed = read_labelled(data)
    label_map = choose_label_map(
        sorted({picture.label for picture in listed}), {"explicit": ["blinds"]}
    )
    return dataset.prepare(listed, label_map, 0, processes)


def train(data, output, processes=CPU, recipe="fast", method=None, **network):
    """As far as the trained network. Gives it, its description and the last checkpoint."""
    pictures, folder = prepared(data, processes), RunFolder(output)
    model_config = choose_config(pictures.label_map, recipe=recipe, **{"size": 64} | network)
    method = {"epochs": (1, 1), "batch": 8} | (method or {})
    method = replace(
        choose_recipe(recipe, model_config.pretrained, "head_only" in method), **method
    )
    settings = run.Settings(model_config, method, 0, RATES, output / "levels", 60)
    earlier = folder.earlier(processes)
    return *run.train(settings, pictures, folder, earlier, processes), checkpoint_of(output)


def checkpoint_of(output):
    return Checkpoint.from_bytes(RunFolder(output).checkpoint.read_bytes(), output)


def assert_same_state(one, other):
    assert one.record["position"] == other.record["position"]
    torch.testing.assert_close(one.parts, other.parts, rtol=0, atol=0)
