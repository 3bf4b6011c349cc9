"""Quantisation and the norms, as a model's own PyTorch code has them."""

# kdeck: family quant_per_tensor, quant_per_token, quant_per_group, silu_and_mul_quant
# kdeck: family rmsnorm, add_rmsnorm

# kdeck: variant eager
# kdeck: summary PyTorch's operators, with its fused rms_norm
# kdeck: prepare eagerly

# kdeck: variant compile
# kdeck: summary torch.compile with static shapes, with and without its autotuning
# kdeck: param max_autotune = 0, 1
# kdeck: prepare compiling

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

Outputs = dict[str, Tensor]


class Recipe(NamedTuple):
    family: str
    width: int
    quant: str
    code: torch.dtype
    bound: float
    limit: float | None
    column_scales: bool
    one_plus: bool
    eps: float


def codes(values: Tensor, inverse: Tensor, how: Recipe) -> Tensor:
    scaled = (values * inverse).clamp(-how.bound, how.bound)
    return (scaled.round() if how.code == torch.int8 else scaled).to(how.code)


def quantised(y: Tensor, given: Tensor, how: Recipe) -> Outputs:
    if how.quant == "static":
        return {"q": codes(y, given.reciprocal(), how)}
    if how.quant == "dynamic":
        s = y.abs().amax((0, 1), keepdim=True).float() / how.bound
        return {"q": codes(y, torch.where(s > 0, s.reciprocal(), 0), how), "s": s}
    if how.quant == "token":
        amax = y.abs().amax(-1, keepdim=True).float().clamp(0, how.limit)
        s = (amax / how.bound).clamp(min=1 / (512 * how.bound))
        return {"q": codes(y, s.reciprocal(), how), "s": s}
    groups = y.unflatten(-1, (-1, 128))
    s = groups.abs().amax(-1).float().clamp(min=1e-10) / how.bound
    q = codes(groups, s.reciprocal()[..., None], how)
    return {"q": q, "s": s.t().contiguous() if how.column_scales else s}


def normalised(z: Tensor, w: Tensor, how: Recipe) -> Tensor:
    if how.one_plus:
        return functional.rms_norm(z.float(), [how.width], 1 + w[0].float(), how.eps).to(z.dtype)
    return functional.rms_norm(z, [how.width], w[0], how.eps)


def rows(x: Tensor, residual: Tensor, w: Tensor, s: Tensor, how: Recipe) -> Outputs:
    y = x[:, : how.width]
    outputs = {}
    if how.family == "silu_and_mul_quant":
        y = functional.silu(y) * x[:, how.width :]
    if how.family == "add_rmsnorm":
        y = outputs["residual"] = y + residual
    if how.family.endswith("rmsnorm"):
        y = normalised(y, w, how)
    if how.quant != "none":
        return outputs | quantised(y, s, how)
    if y.shape != x.shape and how.family == "add_rmsnorm":
        x[:, : how.width] = y
        return outputs
    return outputs | {"x" if how.family == "add_rmsnorm" else "y": y}


def bound_to(function: Callable[..., Outputs], given: dict[str, Any]) -> Callable[[], Outputs]:
    code = given["q"].dtype
    largest = 127 if code == torch.int8 else torch.finfo(code).max
    how = Recipe(
        family=given["family"],
        width=given["q"].shape[1],
        quant=given.get("quant", given["family"].removeprefix("quant_per_")),
        code=code,
        bound=224 if given["bound"] == "224" else largest,
        limit=1200 if given.get("ub") == "1200" else None,
        column_scales=given.get("scales") == "column",
        one_plus=given.get("weight") == "one_plus",
        eps=float(given.get("eps", 0)),
    )
    tensors = (given.get(name) for name in ("x", "residual", "w", "s"))
    return functools.partial(function, *tensors, how)


def eagerly(**given: Any) -> Callable[[], Outputs]:
    return bound_to(rows, given)


def compiling(**given: Any) -> Callable[[], Outputs]:
    from _compiled import compiled

    return bound_to(compiled(rows, given["max_autotune"]), given)
