"""One process of a torchrun: trains, and saves what it saw and what it ended with."""

import json
import sys
from pathlib import Path

import torch

from export.training.design import choose_design
from export.training.feeds import PictureFeed
from export.training.recipes import Recipe
from export.training.team import joined_team
from export.training.trainer import Trainer
from tests.support.training import prepared


def main(task, output):
    with joined_team(cpu=True) as team:
        data, seen = prepared(task, team), []
        design = choose_design(data.roles, "alexnet-slim", size=64)
        torch.manual_seed(0)
        network = design.start()

        class WatchedFeed(PictureFeed):
            def parts(self, requests):
                seen.extend(requests := list(requests))
                return super().parts(requests)

        feed = WatchedFeed(data, network, design.describe(network, "", "", ""), "fast", team, 64)
        trainer = Trainer(network, False, data, feed, Recipe("fast", (1, 1), 8, 1e-4), 0, team)
        next(filter(None, trainer.run()))
        scored = [index for indices, seed in seen if seed is None for index in indices]
        seen.clear()
        list(trainer.run())
        record = {
            "hard": trainer.sampler.sets["hard"].tolist(),
            "scored": scored,
            "batches": [indices for indices, seed in seen if seed],
            "weights": [float(p.detach().double().sum()) for p in network.parameters()],
            "passed": team.from_leader(f"from {team.rank}".encode()).decode(),
        }
        (output / f"{team.rank}.json").write_text(json.dumps(record))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
