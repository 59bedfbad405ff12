"""A run from its list of pictures to its trained network, resumed if it was begun before."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from edge.description import Description
from edge.errors import EdgeVeilError
from edge.files import write_whole
from export.data.labelled import TEST, VALIDATION
from export.network.mlff import MlffCnn
from export.training.checkpoint import Checkpoint
from export.training.dataset import Dataset
from export.training.design import Design
from export.training.feeds import CachedFeed, Feed, PictureFeed
from export.training.folder import RunFolder
from export.training.freezing import freeze
from export.training.recipes import Recipe
from export.training.team import Team
from export.training.thresholds import Rates, calibrated
from export.training.trainer import STAGE_NAMES, Epoch, Trainer


@dataclass(frozen=True)
class Settings:
    design: Design
    recipe: Recipe
    seed: int
    # Those below may change when a run is resumed.
    rates: Rates
    cache: Path
    checkpoint_seconds: float
    origin: str = ""
    licence: str = ""
    weights: Path | None = None


def train(
    settings: Settings, data: Dataset, folder: RunFolder, earlier: Checkpoint | None, team: Team
) -> tuple[MlffCnn, Description]:
    design, recipe = settings.design, settings.recipe
    record = {"design": asdict(design), "recipe": asdict(recipe), "seed": settings.seed}
    record = json.loads(json.dumps(record | {"pictures": data.digest()}))
    if earlier and not any(earlier.record["position"][key] for key in ("history", "step")):
        earlier = None  # It holds no work, so a smaller batch, say, may be tried in its place.
    if earlier and (changed := _changes(earlier.record, record)):
        raise EdgeVeilError(
            f"{folder.path} holds a run with other {' and '.join(changed)}; "
            "give the same ones to resume it, or name another folder with -o"
        )
    torch.manual_seed(settings.seed)
    network = design.build() if earlier else design.start(settings.weights)
    description = design.describe(
        network, folder.path.resolve().name, settings.origin, settings.licence
    )
    if recipe.head_only:
        network.backbone.requires_grad_(False)
    else:
        freeze(network, recipe.frozen_levels, description.sizes[0])
    network.to(team.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if earlier:  # The cache goes by the backbone's weights.
        network.load_state_dict(earlier.parts["network"])
    feed = _feed(settings, data, network, description, team)
    trainer = Trainer(network, design.pretrained, data, feed, recipe, settings.seed, team)
    if earlier:
        trainer.restore(earlier)
        at = trainer.position
        team.say(f"Resuming after {len(at.history)} epochs and {at.step} steps")

    def save() -> float:
        if team.leads:
            state = trainer.checkpoint()
            best = _best_description(trainer, description, data, settings.rates)
            whole = Checkpoint(state.record | record | {"description": best}, state.parts)
            write_whole(folder.checkpoint, whole.to_bytes())
        return time.monotonic()

    saved = save()
    if team.leads:
        folder.list_splits(data)
    for epoch in trainer.run():
        if epoch or time.monotonic() - saved >= settings.checkpoint_seconds:
            saved = save()
        if epoch:
            team.say(_line(epoch, len(trainer.position.losses), recipe))
    return network.cpu(), description


def _changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    def flat(record: dict[str, Any]) -> Iterable[tuple[str, object]]:
        yield from ((key, value) for key, value in record["design"].items() if key != "timm")
        yield from (("recipe" if k == "name" else k, v) for k, v in record["recipe"].items())
        yield from ((key, record[key]) for key in ("seed", "pictures"))

    old = dict(flat(before))
    changed = [key.replace("_", " ") for key, value in flat(now) if old[key] != value]
    settings = [name for name in changed if name != "pictures"]
    # Another seed gives another split of the same pictures.
    return [f"settings ({', '.join(settings)})"] if settings else changed


def _feed(
    settings: Settings, data: Dataset, network: MlffCnn, description: Description, team: Team
) -> Feed:
    rows = settings.design.cpu_rows
    pictures = PictureFeed(data, network, description, settings.recipe.name, team, rows)
    if not settings.recipe.head_only:
        return pictures
    cached = CachedFeed(pictures, data, network, description, team, settings.cache)
    network.eval()
    used = np.setdiff1d(np.arange(len(data.pictures)), data.of(TEST))
    cached.fill(used[team.rank :: team.size].tolist())
    team.add_up([torch.zeros(1)])  # Waits for the others' shares.
    return cached


def _best_description(
    trainer: Trainer, description: Description, data: Dataset, rates: Rates
) -> str | None:
    """So that a checkpoint can be exported by itself."""
    if not trainer.best:
        return None
    nsfw = data.nsfw_scores(trainer.best_validation.double().numpy())
    return calibrated(description, rates, data.positives[data.of(VALIDATION)], nsfw).to_json()


def _line(epoch: Epoch, number: int, recipe: Recipe) -> str:
    return (
        f"{STAGE_NAMES[epoch.stage]}, epoch {number} of {recipe.epochs[epoch.stage]}: "
        f"loss {epoch.loss:.3f}, validation AUC {epoch.validation_auc:.3f}, "
        f"{epoch.hard_negatives:,} hard negatives"
    )
