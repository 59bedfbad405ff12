"""A run from its list of pictures to its trained network, resumed if it was begun before."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from edge.errors import EdgeVeilError
from edge.files import write_whole
from edge.models import Description
from export.data.labelled import TEST, VALIDATION
from export.network.mlff import MlffCnn
from export.train.mlff.checkpoint import Checkpoint
from export.train.mlff.dataset import Dataset
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.folder import RunFolder
from export.train.mlff.freezing import freeze
from export.train.mlff.loaders import CachedLoader, Loader, PictureLoader
from export.train.mlff.model_config import ModelConfig
from export.train.mlff.objective import Classification
from export.train.mlff.recipes import Recipe
from export.train.mlff.thresholds import Rates, calibrated
from export.train.mlff.trainer import STAGE_NAMES, Epoch, Trainer


@dataclass(frozen=True)
class Settings:
    model_config: ModelConfig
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
    settings: Settings,
    data: Dataset,
    folder: RunFolder,
    earlier: Checkpoint | None,
    processes: ProcessGroup,
) -> tuple[MlffCnn, Description]:
    model_config, recipe = settings.model_config, settings.recipe
    record = {"model_config": asdict(model_config), "recipe": asdict(recipe), "seed": settings.seed}
    record = json.loads(json.dumps(record | {"pictures": data.digest()}))
    if earlier and (changed := _changes(earlier.record, record)):
        raise EdgeVeilError(
            f"{folder.path} holds a run with other {' and '.join(changed)}; "
            "give the same ones to resume it, or name another folder with -o"
        )
    torch.manual_seed(settings.seed)
    network = model_config.build() if earlier else model_config.start(settings.weights)
    description = model_config.describe(
        network, folder.path.resolve().name, settings.origin, settings.licence, recipe.head_only
    )
    if recipe.head_only:
        network.backbone.requires_grad_(False)
    else:
        freeze(network, recipe.frozen_levels, description.sizes[0])
    network.to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if earlier:  # Before the loader, whose cache is keyed by the backbone's weights.
        network.load_state_dict(earlier.parts["network"])
    loader = _loader(settings, data, network, description, processes)
    objective = Classification(data, recipe.label_smoothing)
    trainer = Trainer(
        network, model_config.pretrained, objective, loader, recipe, settings.seed, processes
    )
    if earlier:
        trainer.restore(earlier)
        at = trainer.position
        processes.say(f"Resuming after {len(at.history)} epochs and {at.step} steps")

    def save() -> float:
        if processes.is_main:
            state = trainer.checkpoint()
            best = _best_description(trainer, description, data, settings.rates)
            whole = Checkpoint(state.record | record | {"description": best}, state.parts)
            write_whole(folder.checkpoint, whole.to_bytes())
        return time.monotonic()

    saved = save()
    if processes.is_main:
        folder.list_splits(data)
    for epoch in trainer.run():
        if epoch or time.monotonic() - saved >= settings.checkpoint_seconds:
            saved = save()
        if epoch:
            processes.say(_line(epoch, len(trainer.position.losses), recipe))
    return network.cpu(), description


def _changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    settings = [
        key.replace("_", " ")
        for part in ("model_config", "recipe")
        for key, value in now[part].items()
        if key != "timm" and before[part][key] != value
    ]
    settings = ["recipe"] if "name" in settings else settings
    settings += ["seed"] * (before["seed"] != now["seed"])
    # Another seed gives another split of the same pictures, so the settings are named first.
    if settings:
        return [f"settings ({', '.join(settings)})"]
    return ["pictures"] if before["pictures"] != now["pictures"] else []


def _loader(
    settings: Settings,
    data: Dataset,
    network: MlffCnn,
    description: Description,
    processes: ProcessGroup,
) -> Loader:
    rows = settings.model_config.cpu_rows
    pictures = PictureLoader(data, network, description, settings.recipe, processes, rows)
    if not settings.recipe.head_only:
        return pictures
    cached = CachedLoader(pictures, data, network, description, processes, settings.cache)
    network.eval()
    used = np.setdiff1d(np.arange(len(data.pictures)), data.of(TEST))
    cached.fill(used[processes.rank :: processes.size].tolist())
    processes.all_reduce([torch.zeros(1)])  # A barrier: the others must finish caching too.
    return cached


def _best_description(
    trainer: Trainer, description: Description, data: Dataset, rates: Rates
) -> str | None:
    """The best epoch's description, with thresholds, so that a checkpoint can be exported."""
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
