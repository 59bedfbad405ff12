"""Rewrites the default model's fusion head: python -m export.train.default_head PHOTOS..."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor

from edge.models.default import HEAD, cached_package
from edge.terminal import say
from export.network.default import default_network
from export.network.mlff import MlffCnn
from export.train.default_head.examples import Steadying, is_for_training, levels_of_copies
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.recipes import choose_recipe
from export.train.mlff.trainer import Trainer

_RECIPE = replace(choose_recipe("fast", True, True), epochs=(0, 40), batch=256, learning_rate=3e-3)


def train(levels: Tensor) -> MlffCnn:
    """From `levels_of_copies`. Only the head learns."""
    torch.manual_seed(0)
    network = default_network(cached_package(), trained=False).requires_grad_(False)
    assert network.fusion is not None
    network.fusion.requires_grad_(True)
    task = Steadying(levels, network)
    trainer = Trainer(network, True, task, task, _RECIPE, 0, ProcessGroup(torch.device("cpu")))
    for epoch in filter(None, trainer.run()):
        losses = f"loss {epoch.loss:.3f}, validation loss {epoch.validation_loss:.3f}"
        say(f"{losses}, {epoch.hard_negatives:,} hard negatives")
    return network


def main(photos: list[Path], output: Path = HEAD) -> None:
    """Train on a third of the JPEG files in PHOTOS, which must be sharp. No label is needed."""
    files = sorted(file for folder in photos for file in folder.rglob("*.jpg"))
    if len(files := list(filter(is_for_training, files))) < 100:
        raise typer.BadParameter("it needs about 300 .jpg files or more")
    state = train(levels_of_copies(files)).state_dict()
    head = {name: value.numpy() for name, value in state.items() if name.startswith("fusion.")}
    np.savez(output, allow_pickle=False, **head)
    say(f"Wrote {output}, from {len(files):,} photos")


if __name__ == "__main__":
    typer.run(main)
