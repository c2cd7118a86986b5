"""Muon for the matrices and AdamW for the rest, as one optimiser.

torch's own Muon takes only matrices and works in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
SQUARE_MOMENTUM = 0.99
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_STEPS = 4
MIN_MATRIX_SIDE = 16


class Muon(torch.optim.Optimizer):
    """Matrix steps are scaled to the size of AdamW's, so that one learning rate serves both."""

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(self._update(weight, weight.grad), alpha=group["lr"])

    def _update(self, weight: Tensor, gradient: Tensor) -> Tensor:
        state = self.state[weight]
        mean = state.setdefault("mean", torch.zeros_like(weight)).lerp_(gradient, 1 - MOMENTUM)
        if weight.ndim == 2 and min(weight.shape) >= MIN_MATRIX_SIDE:
            return _orthogonal(gradient.lerp(mean, MOMENTUM)) * 0.2 * max(weight.shape) ** 0.5
        state["count"] = count = state.get("count", 0) + 1
        square = state.setdefault("square", torch.zeros_like(weight)).lerp_(gradient**2, 1 - SQUARE_MOMENTUM)
        return mean / (1 - MOMENTUM**count) / ((square / (1 - SQUARE_MOMENTUM**count)).sqrt() + 1e-8)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
