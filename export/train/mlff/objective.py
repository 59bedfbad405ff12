"""What a network is to learn, apart from how it is trained."""

from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from export.data.label_map import LabelMap
from export.evaluate.roc import Mask, Numbers, Roc
from export.train.mlff.dataset import Dataset
from export.train.mlff.sampler import Indices


class Examples(Protocol):
    """Pictures by their indices, as `Dataset` has them."""

    @property
    def label_map(self) -> LabelMap: ...

    @property
    def positives(self) -> Mask: ...

    def of(self, split: str) -> Indices: ...

    def nsfw_scores(self, probabilities: NDArray[np.floating]) -> Numbers: ...


class Objective(Protocol):
    @property
    def examples(self) -> Examples: ...

    def loss(self, logits: Tensor, indices: Indices) -> Tensor:
        """Summed over these examples."""

    def validate(self, probabilities: NDArray[np.float32], indices: Indices) -> tuple[float, float]:
        """The AUC (0 without classes) and the loss. The best epoch by these, in turn, is kept."""


class Classification:
    """Each picture's own class."""

    def __init__(self, examples: Dataset, label_smoothing: float) -> None:
        self.examples, self._smoothing = examples, label_smoothing

    def loss(self, logits: Tensor, indices: Indices) -> Tensor:
        classes = torch.from_numpy(self.examples.classes[indices]).to(logits.device)
        return functional.cross_entropy(
            logits, classes, reduction="sum", label_smoothing=self._smoothing
        )

    def validate(self, probabilities: NDArray[np.float32], indices: Indices) -> tuple[float, float]:
        classes = self.examples.classes[indices]
        losses = -np.log(probabilities[np.arange(len(indices)), classes] + 1e-7)
        by_class = np.bincount(classes, losses) / np.bincount(classes)
        data = self.examples
        roc = Roc(data.nsfw_scores(probabilities), data.positives[indices], indices)
        return roc.area(np.ones(len(indices))), float(np.mean(by_class))
