"""The settings of a run, and the two recipes that fill them in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

RecipeName = Literal["fast", "paper"]

# A plateau must last both this many epochs and steps, since a small set's epochs are short.
_PLATEAU_EPOCHS, _PLATEAU_STEPS = 3, 200
_PLATEAUS = 3
_IMPROVEMENT = 0.99


@dataclass(frozen=True)
class Recipe:
    name: RecipeName
    epochs: tuple[int, int]
    """Of PT-CNN, and of the fused network."""
    batch: int
    learning_rate: float
    optimiser: Literal["adamw", "sgd"]
    weight_decay: float
    max_gradient_norm: float | None
    schedule: Literal["linear", "plateau"]
    """Up for a tenth of a stage and then down, or divided by ten at each plateau of the loss."""
    label_smoothing: float
    """It keeps scores off 0 and 1, where no threshold could separate them."""
    augmentation: Literal["quality", "crop"]
    standardises_from_scratch: bool
    """Whether a backbone that began with random weights has its levels standardised."""
    hidden: int | None
    """The width of the fusion head's hidden layers. None is AlexNet's."""
    depth: int
    size: int | None
    """The input's side. None is the backbone's own."""
    backbone_share: float = 1
    """Of the learning rate."""
    frozen_levels: int = 0
    """The layers that make these first levels stay as they are."""
    hard_negatives: bool = True
    head_only: bool = False


RECIPES: dict[RecipeName, Recipe] = {
    "fast": Recipe(
        name="fast",
        epochs=(10, 20),
        batch=32,
        learning_rate=1e-3,
        optimiser="adamw",
        weight_decay=0.05,
        max_gradient_norm=1.0,
        schedule="linear",
        label_smoothing=0.02,
        augmentation="quality",
        standardises_from_scratch=True,
        hidden=256,
        depth=1,
        size=None,
    ),
    # Section 3.2.
    "paper": Recipe(
        name="paper",
        epochs=(90, 90),
        batch=256,
        learning_rate=1e-2,
        optimiser="sgd",
        weight_decay=5e-4,
        max_gradient_norm=None,
        schedule="plateau",
        label_smoothing=0,
        augmentation="crop",
        standardises_from_scratch=False,
        hidden=None,
        depth=2,
        size=227,
    ),
}
_FINE_TUNING: dict[RecipeName, Recipe] = RECIPES | {
    "fast": replace(
        RECIPES["fast"], epochs=(1, 2), learning_rate=3e-4, backbone_share=0.2, frozen_levels=3
    ),
}
_HEAD_ONLY: dict[RecipeName, Recipe] = {
    "fast": replace(RECIPES["fast"], epochs=(0, 5), batch=64, learning_rate=3e-4, head_only=True),
    "paper": replace(RECIPES["paper"], epochs=(0, 90), head_only=True),
}


def choose_recipe(name: RecipeName, pretrained: bool, head_only: bool) -> Recipe:
    return (_HEAD_ONLY if head_only else _FINE_TUNING if pretrained else RECIPES)[name]


def rate_share(recipe: Recipe, done: float, plateaus: int) -> float:
    """Of the learning rate, when `done` of a stage is over."""
    if recipe.schedule == "plateau":
        return 0.1**plateaus
    return min(10 * done, (1 - done) / 0.9)


def has_converged(recipe: Recipe, plateaus: int) -> bool:
    return recipe.schedule == "plateau" and plateaus >= _PLATEAUS


def count_plateaus(losses: Sequence[float], steps: int) -> int:
    """How often the training loss has stopped falling, over epochs of this many steps."""
    patience = max(_PLATEAU_EPOCHS, math.ceil(_PLATEAU_STEPS / steps))
    count, waited, lowest = 0, 0, float("inf")
    for loss in losses:
        waited = 0 if loss < _IMPROVEMENT * lowest else waited + 1
        lowest = lowest if waited else loss
        if waited == patience:
            count, waited, lowest = count + 1, 0, loss
    return count
