"""A harmless task that a small network learns in seconds, and training without the command."""

from dataclasses import replace

import torch
from typer.testing import CliRunner

from export import train_cli
from export.data.labelled import read_labelled
from export.data.roles import choose_roles
from export.training import dataset, run
from export.training.checkpoint import Checkpoint
from export.training.design import choose_design
from export.training.folder import RunFolder
from export.training.recipes import choose_recipe
from export.training.team import Team
from tests.support.covert import sample

CPU = Team(torch.device("cpu"))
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
    return CliRunner().invoke(train_cli.app, arguments, catch_exceptions=False, **options)


def prepared(data, team=CPU):
    listed = read_labelled(data)
    roles = choose_roles(sorted({picture.label for picture in listed}), {"explicit": ["blinds"]})
    return dataset.prepare(listed, roles, 0, team)


def train(data, output, team=CPU, recipe="fast", method=None, **network):
    """As far as the trained network. Gives it, its description and the last checkpoint."""
    pictures, folder = prepared(data, team), RunFolder(output)
    design = choose_design(pictures.roles, recipe=recipe, **{"size": 64} | network)
    method = {"epochs": (1, 1), "batch": 8} | (method or {})
    method = replace(choose_recipe(recipe, design.pretrained, "head_only" in method), **method)
    settings = run.Settings(design, method, 0, RATES, output / "levels", 60)
    earlier = checkpoint_of(output) if folder.claim() else None
    return *run.train(settings, pictures, folder, earlier, team), checkpoint_of(output)


def checkpoint_of(output):
    return Checkpoint.from_bytes(RunFolder(output).checkpoint.read_bytes(), output)


def assert_same_state(one, other):
    assert one.record["position"] == other.record["position"]
    torch.testing.assert_close(one.parts, other.parts, rtol=0, atol=0)
