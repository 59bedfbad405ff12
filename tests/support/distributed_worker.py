"""One process of a torchrun: trains, and saves what it saw and what it ended with."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import torch

from export.train.mlff.distributed import process_group
from export.train.mlff.loaders import PictureLoader
from export.train.mlff.model_config import choose_config
from export.train.mlff.objective import Classification
from export.train.mlff.recipes import RECIPES
from export.train.mlff.trainer import Trainer
from tests.support.training import prepared


def main(task, output):
    with process_group(cpu=True) as processes:
        data, seen = prepared(task, processes), []
        recipe = replace(RECIPES["fast"], epochs=(1, 1), batch=8, learning_rate=1e-4)
        model_config = choose_config(data.label_map, "alexnet-slim", size=64)
        torch.manual_seed(0)
        network = model_config.start()

        class WatchedFeed(PictureLoader):
            def parts(self, requests):
                seen.extend(requests := list(requests))
                return super().parts(requests)

        loader = WatchedFeed(
            data, network, model_config.describe(network, "", "", ""), recipe, processes, 64
        )
        trainer = Trainer(
            network,
            False,
            Classification(data, recipe.label_smoothing),
            loader,
            recipe,
            0,
            processes,
        )
        next(filter(None, trainer.run()))
        scored = [index for indices, seed in seen if seed is None for index in indices]
        seen.clear()
        list(trainer.run())
        record = {
            "hard": trainer.sampler.sets["hard"].tolist(),
            "scored": scored,
            "batches": [indices for indices, seed in seen if seed],
            "weights": [float(p.detach().double().sum()) for p in network.parameters()],
            "passed": processes.broadcast(f"from {processes.rank}".encode()).decode(),
        }
        (output / f"{processes.rank}.json").write_text(json.dumps(record))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
