"""One step of gradient descent, shared by all processes, and the state that it keeps."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from export.train.mlff.checkpoint import Tensors
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.recipes import Recipe

_SCALER = "scaler"


class Optimiser:
    def __init__(
        self,
        backbone: nn.Module,
        heads: Sequence[nn.Module],
        recipe: Recipe,
        processes: ProcessGroup,
    ) -> None:
        self._processes, self._max_norm = processes, recipe.max_gradient_norm
        lower = [parameter for parameter in backbone.parameters() if parameter.requires_grad]
        upper = [parameter for head in heads for parameter in head.parameters()]
        self._parameters = [*lower, *upper]
        self._rates = (recipe.learning_rate * recipe.backbone_share, recipe.learning_rate)
        norms = [m for m in backbone.modules() if isinstance(m, nn.BatchNorm2d) and m.training]
        self._statistics = [b for norm in norms for b in norm.buffers() if b.is_floating_point()]
        groups = [{"params": lower}, {"params": upper}]
        self._descent: torch.optim.Optimizer
        decay = recipe.weight_decay
        if recipe.optimiser == "sgd":
            self._descent = torch.optim.SGD(groups, momentum=0.9, weight_decay=decay, fused=True)
        else:
            self._descent = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        self._scaler = torch.GradScaler(
            processes.device.type, enabled=processes.half == torch.float16
        )

    def add(self, loss: Tensor) -> None:
        """A part of the batch's mean loss. The parts of all processes add up."""
        torch.autograd.backward(self._scaler.scale(loss))

    def step(self, rate_share: float) -> None:
        for group, rate in zip(self._descent.param_groups, self._rates, strict=True):
            group["lr"] = rate * rate_share
        self._processes.all_reduce([p.grad for p in self._parameters if p.grad is not None])
        self._processes.all_reduce(self._statistics)
        for statistic in self._statistics:
            statistic /= self._processes.size
        self._scaler.unscale_(self._descent)
        if self._max_norm is not None:
            nn.utils.clip_grad_norm_(self._parameters, self._max_norm)
        self._scaler.step(self._descent)
        self._scaler.update()
        self._descent.zero_grad()

    def state(self) -> dict[str, Tensor]:
        slots = self._descent.state_dict()["state"]
        state = {f"{n}.{key}": value for n, slot in slots.items() for key, value in slot.items()}
        scaler = self._scaler.state_dict()
        return state | {f"{_SCALER}.{k}": torch.tensor(value) for k, value in scaler.items()}

    def restore(self, state: Tensors) -> None:
        slots: dict[str, dict[str, Tensor]] = {}
        for name, value in state.items():
            slot, _, key = name.partition(".")
            slots.setdefault(slot, {})[key] = value
        if scaler := slots.pop(_SCALER, None):
            self._scaler.load_state_dict({key: value.item() for key, value in scaler.items()})
        for slot, values in slots.items():
            parameter = self._parameters[int(slot)]
            for key, value in values.items():
                if value.shape == parameter.shape:  # A fused step needs the same layout in both.
                    values[key] = torch.empty_like(parameter).copy_(value)
        numbered = {int(slot): values for slot, values in slots.items()}
        self._descent.load_state_dict(self._descent.state_dict() | {"state": numbered})
