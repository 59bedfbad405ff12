"""The settings of a run, and the two recipes that fill them in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

RecipeName = Literal["fast", "paper"]

# A plateau is as long as the longer of these. A small set's epochs are too short to judge by.
_PLATEAU_EPOCHS, _PLATEAU_STEPS = 3, 200
_PLATEAUS = 3
_IMPROVEMENT = 0.99


@dataclass(frozen=True)
class Recipe:
    name: RecipeName
    """It chooses the optimiser, the schedule and the augmentation."""
    epochs: tuple[int, int]
    """Of PT-CNN, and of the fused network."""
    batch: int
    learning_rate: float
    backbone_share: float = 1
    """Of the learning rate."""
    frozen_levels: int = 0
    """The layers that make these first levels stay as they are."""
    hard_negatives: bool = True
    head_only: bool = False


def choose_recipe(name: RecipeName, pretrained: bool, head_only: bool) -> Recipe:
    if name == "paper":
        recipe = Recipe(name, (90, 90), 256, 1e-2)
    elif head_only:
        recipe = Recipe(name, (0, 5), 64, 3e-4)
    elif pretrained:
        recipe = Recipe(name, (1, 2), 32, 3e-4, backbone_share=0.2, frozen_levels=3)
    else:
        recipe = Recipe(name, (10, 20), 32, 1e-3)
    return replace(recipe, epochs=(0, recipe.epochs[1]), head_only=True) if head_only else recipe


def rate_share(recipe: Recipe, done: float, plateaus: int) -> float:
    """Of the learning rate, when `done` of a stage is over."""
    if recipe.name == "paper":
        return 0.1**plateaus
    return min(10 * done, (1 - done) / 0.9)


def has_converged(recipe: Recipe, plateaus: int) -> bool:
    return recipe.name == "paper" and plateaus >= _PLATEAUS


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
