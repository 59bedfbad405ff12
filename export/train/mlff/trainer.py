"""The two stages of section 2.2: PT-CNN, and then the fused network from end to end."""

import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from edge.errors import EdgeVeilError
from export.data.labelled import TRAIN, VALIDATION
from export.network.heads import LevelHeads
from export.network.mlff import MlffCnn
from export.train.mlff.checkpoint import Checkpoint
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.freezing import set_learning
from export.train.mlff.loaders import Loader, in_order
from export.train.mlff.objective import Objective
from export.train.mlff.optimiser import Optimiser
from export.train.mlff.recipes import Recipe, count_plateaus, has_converged, rate_share
from export.train.mlff.sampler import HardNegativeSampler, Indices

STAGES = PT_CNN, FUSED = (0, 1)
STAGE_NAMES = ("PT-CNN", "Fused")

_LEAST_STEPS = 16
_SAMPLE = 128


class Epoch(NamedTuple):
    stage: int
    loss: float
    validation_auc: float
    validation_loss: float
    hard_negatives: int

    @property
    def rank(self) -> tuple[float, float]:
        return round(self.validation_auc, 3), -self.validation_loss


@dataclass
class Position:
    stage: int = PT_CNN
    """After the last, training is over."""
    step: int = 0
    """Within the epoch."""
    loss: float = 0
    """Summed over those steps."""
    history: list[Epoch] = field(default_factory=list)

    @property
    def losses(self) -> list[float]:
        return [epoch.loss for epoch in self.history if epoch.stage == self.stage]


class Trainer:
    """All randomness comes from the seed and the position, so a checkpoint need keep none."""

    def __init__(
        self,
        network: MlffCnn,
        pretrained: bool,
        objective: Objective,
        loader: Loader,
        recipe: Recipe,
        seed: int,
        processes: ProcessGroup,
    ) -> None:
        self._objective, data = objective, objective.examples
        self.network, self._pretrained, self._data, self._loader = network, pretrained, data, loader
        self._recipe, self._seed, self._processes = recipe, seed, processes
        self._heads = LevelHeads(network.levels, len(data.label_map.labels)).to(processes.device)
        train = data.of(TRAIN)
        positives = data.positives[train]
        self.sampler = HardNegativeSampler(train[positives], train[~positives], seed)
        self._steps = max(_LEAST_STEPS, math.ceil(len(train) / recipe.batch))
        self.position = Position()
        self._optimiser: Optimiser | None = None
        self.best: dict[str, Tensor] = {}
        """The fused network at its best on the validation pictures."""
        self.best_validation = torch.zeros(0)
        """Its probabilities for them."""

    def run(self) -> Iterator[Epoch | None]:
        """Yields None after each step and an `Epoch` after each epoch. A checkpoint may follow."""
        at, recipe = self.position, self._recipe
        while at.stage in STAGES:
            if len(at.losses) >= recipe.epochs[at.stage] or has_converged(recipe, self._plateaus()):
                at.stage, self._optimiser = at.stage + 1, None
                continue
            if self._optimiser is None:
                self._prepare_heads()
                self._optimiser = self._new_optimiser()
            yield from self._descend(self._optimiser)
            yield self._end_epoch()
        self.network.load_state_dict(self.best)
        self.network.eval()

    def probabilities(self, indices: Indices, title: str) -> NDArray[np.float32]:
        """(pictures, classes). PT-CNN's are the mean of its heads'."""

        def rows(mine: Sequence[int]) -> Iterable[NDArray[np.float32]]:
            for fused in in_order(self._loader, mine):
                yield from self._logits(fused).softmax(dim=2).mean(dim=0).cpu().numpy()

        self.network.eval()
        self._heads.eval()
        blank = np.zeros(len(self._data.label_map.labels), np.float32)
        with torch.no_grad():
            return self._processes.rows(indices.tolist(), rows, blank, title)

    def checkpoint(self) -> Checkpoint:
        parts = {
            "network": self.network.state_dict(),
            "heads": self._heads.state_dict(),
            "optimiser": self._optimiser.state() if self._optimiser else {},
            "sampler": {name: torch.tensor(value) for name, value in self.sampler.state().items()},
            "best": self.best,
            "validation": {"best": self.best_validation},
        }
        return Checkpoint({"position": asdict(self.position)}, parts)

    def restore(self, checkpoint: Checkpoint) -> None:
        parts = checkpoint.parts
        self.position = Position(**checkpoint.record["position"])
        self.position.history = [Epoch(*epoch) for epoch in self.position.history]
        self.network.load_state_dict(parts["network"])
        self._heads.load_state_dict(parts["heads"])
        self.sampler.restore({name: value.numpy() for name, value in parts["sampler"].items()})
        self.best, self.best_validation = dict(parts.get("best", {})), parts["validation"]["best"]
        if "optimiser" in parts:  # Or else the stage has yet to be prepared.
            self._optimiser = self._new_optimiser()
            self._optimiser.restore(parts["optimiser"])

    def _plateaus(self) -> int:
        return count_plateaus(self.position.losses, self._steps)

    def _logits(self, fused: Tensor) -> Tensor:
        """(heads, N, classes)"""
        first: bool = self.position.stage == PT_CNN
        logits: Tensor = self._heads(fused) if first else self.network.logits(fused)[None]
        return logits

    def _new_optimiser(self) -> Optimiser:
        network = self.network
        set_learning(network, self._pretrained)
        fused = [head for head in (network.classifier, network.fusion) if head is not None]
        heads: Sequence[nn.Module] = [self._heads] if self.position.stage == PT_CNN else fused
        return Optimiser(network.backbone, heads, self._recipe, self._processes)

    @torch.no_grad()
    def _prepare_heads(self) -> None:
        """At the start of a stage, from a sample of pictures."""
        network, data, at = self.network.eval(), self._data, self.position
        # Until a random backbone has had an epoch, its statistics would not last.
        if not (self._pretrained or (self._recipe.standardises_from_scratch and at.history)):
            return
        train = np.random.default_rng(self._seed).permutation(data.of(TRAIN))
        positives = data.positives[train]
        sample = np.concatenate([train[side][:_SAMPLE] for side in (positives, ~positives)])
        fused = torch.cat(list(in_order(self._loader, sample.tolist())))
        assert network.fusion is not None
        head = self._heads if at.stage == PT_CNN else network.fusion
        head.standardiser.fit(fused, network.levels)
        if at.stage == PT_CNN:  # The gradients of random heads would spoil a pretrained backbone.
            for parameter in head.parameters():
                parameter.zero_()

    def _descend(self, optimiser: Optimiser) -> Iterator[None]:
        at, recipe, processes = self.position, self._recipe, self._processes
        # Batches are read ahead, so a checkpoint keeps the sampler's state from the epoch's start.
        before = self.sampler.state()
        batches = [self.sampler.batch(recipe.batch) for _ in range(self._steps)]
        after = self.sampler.state()
        self.sampler.restore(before)
        requests = [
            (
                batch[processes.rank :: processes.size].tolist(),
                f"{self._seed} {len(at.history)} {n} {processes.rank}",
            )
            for n, batch in enumerate(batches)
        ][at.step :]

        set_learning(self.network, self._pretrained)
        self._heads.train()
        title = f"{STAGE_NAMES[at.stage]}, epoch {len(at.losses) + 1}"
        steps = processes.progress(self._loader.parts(requests), len(requests), title)
        for (indices, seed), parts in zip(requests, steps, strict=True):
            torch.manual_seed(zlib.crc32(seed.encode()))
            total = torch.zeros((), device=processes.device)
            for places, fused in parts:
                chosen = np.array(indices)[places]
                losses = torch.stack([self._objective.loss(h, chosen) for h in self._logits(fused)])
                optimiser.add(losses.sum() / recipe.batch)
                total += losses.detach().mean() / recipe.batch
            processes.all_reduce([total])
            if not total.isfinite():
                cure = "start again in another folder, with a lower --learning-rate"
                raise EdgeVeilError(f"the loss is no longer a number; {cure}")
            done = (len(at.losses) + (at.step + 0.5) / self._steps) / recipe.epochs[at.stage]
            optimiser.step(rate_share(recipe, done, self._plateaus()))
            at.step, at.loss = at.step + 1, at.loss + float(total)
            yield None
        self.sampler.restore(after)

    def _end_epoch(self) -> Epoch:
        at, data = self.position, self._data
        is_last = at.stage == FUSED and len(at.losses) + 1 == self._recipe.epochs[FUSED]
        if self._recipe.hard_negatives and not is_last:
            negatives = self.sampler.sets["negatives"]
            found = self.probabilities(negatives, "Finding hard negatives")
            self.sampler.add_hard(negatives[data.nsfw_scores(found) > 0.5])

        indices = data.of(VALIDATION)
        found = self.probabilities(indices, "Validating")
        figures = self._objective.validate(found, indices)
        epoch = Epoch(at.stage, at.loss / self._steps, *figures, len(self.sampler.sets["hard"]))
        earlier_ranks = (earlier.rank for earlier in at.history if earlier.stage == FUSED)
        if at.stage == FUSED and all(epoch.rank > rank for rank in earlier_ranks):
            self.best = {name: t.cpu().clone() for name, t in self.network.state_dict().items()}
            self.best_validation = torch.from_numpy(found)
        at.history.append(epoch)
        at.step, at.loss = 0, 0
        return epoch
