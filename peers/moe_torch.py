"""Routing, sorting and moving rows in PyTorch, written so that nothing waits for the GPU."""

# kdeck: family moe_topk, moe_align, moe_dispatch, moe_combine, moe_sum

# kdeck: variant eager
# kdeck: summary PyTorch's operators
# kdeck: prepare eagerly

# kdeck: variant compile
# kdeck: summary torch.compile with static shapes, with and without its autotuning
# kdeck: param max_autotune = 0, 1
# kdeck: prepare compiling

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Outputs = dict[str, Tensor]


def best(scores: Tensor, count: int, ties: str) -> Tensor:
    """topk is faster, but leaves the order of equal scores open."""
    if ties == "yes":
        return scores.argsort(dim=-1, descending=True, stable=True)[:, :count]
    return scores.topk(count).indices


def within_best_groups(scores: Tensor, groups: int, kept: int, ties: str) -> Tensor:
    grouped = scores.unflatten(-1, (groups, -1))
    sums = grouped.topk(2).values.sum(-1)
    mask = torch.full_like(sums, -torch.inf).scatter(1, best(sums, kept, ties), 0)
    return (grouped + mask[..., None]).flatten(1)


def moe_topk(
    logits: Tensor,
    bias: Tensor,
    E: int,
    k: int,
    scoring: str,
    shared: str,
    groups: int,
    kept: int,
    renormalize: str,
    scale: str,
    ties: str,
) -> Outputs:
    fused = int(shared != "no")
    routed = logits[:, : E - fused].float()
    p = routed.sigmoid() if scoring == "sigmoid" else routed.softmax(-1)
    scores = p + bias if scoring == "sigmoid" else p
    if kept < groups:
        scores = within_best_groups(scores, groups, kept, ties)
    ids = best(scores, k - fused, ties)
    w = p.gather(1, ids)
    if renormalize == "yes":
        w = w / (w.sum(-1, keepdim=True) + 1e-20)
    if scale != "1":
        w = w * float(scale)
    if fused:
        gate = logits[:, -1:].float().sigmoid() if shared == "gated" else torch.ones_like(w[:, :1])
        ids, w = torch.nn.functional.pad(ids, (0, 1), value=E - 1), torch.cat([w, gate], 1)
    return {"ids": ids.int(), "w": w}


def numbers(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, dtype=torch.int32, device=like.device)


def moe_align(ids: Tensor, E: int, B: int) -> Outputs:
    pairs = ids.numel()
    capacity = pairs + E * (B - 1)
    experts, order = torch.where((ids >= 0) & (ids < E), ids, E).flatten().sort(stable=True)
    firsts = torch.searchsorted(experts, numbers(E + 1, ids))
    ends = ((firsts.diff() + B - 1) // B * B).cumsum(0)
    shifts = torch.nn.functional.pad(ends, (1, 0)) - firsts
    places = torch.where(experts < E, numbers(pairs, ids) + shifts[experts], capacity)
    sorted_ids = ids.new_full((capacity + 1,), pairs).scatter_(0, places, order.int())
    owners = torch.searchsorted(ends, numbers(-(-capacity // B), ids) * B, right=True)
    return {
        "sorted_ids": sorted_ids[:capacity],
        "expert_ids": torch.where(owners < E, owners, -1).int(),
        "num_tokens_post_pad": ends[-1:].int(),
    }


def reordered(rows: Tensor, sizes: Tensor) -> Tensor:
    """From chunks in the order of `sizes` to that of its transpose."""
    old_ends = sizes.flatten().cumsum(0).view(sizes.shape).t().flatten()
    new_ends = sizes.t().flatten().cumsum(0)
    places = numbers(rows.shape[0], rows)
    chunks = torch.searchsorted(new_ends, places, right=True)
    return rows.index_select(0, places + (old_ends - new_ends)[chunks])


def moe_dispatch(x: Tensor, ids: Tensor, w: Tensor, counts: Tensor, k: int, step: str) -> Outputs:
    if step == "regroup":
        return {"xp": reordered(x, counts)}
    experts, order = ids.flatten().sort(stable=True)
    found = torch.searchsorted(experts, numbers(counts.numel() + 1, ids), out_int32=True).diff()
    return {
        "xp": x.index_select(0, order // k),
        "wp": w.flatten()[order],
        "pos": torch.empty_like(experts).scatter_(0, order, numbers(ids.numel(), ids)),
        "counts": found,
        "send_counts": found.view(counts.shape).sum(1, dtype=torch.int32),
    }


def moe_combine(y: Tensor, pos: Tensor, w: Tensor, counts: Tensor, step: str) -> Outputs:
    if step == "ungroup":
        return {"out": reordered(y, counts.t())}
    rows = y.index_select(0, pos.flatten()).unflatten(0, pos.shape)
    return {"out": (rows * w[..., None]).sum(1).to(y.dtype)}


def moe_sum(y: Tensor, k: int) -> Outputs:
    return {"out": y.unflatten(0, (-1, k)).sum(1)}


def arguments(given: dict[str, Any]) -> tuple[Callable[..., Outputs], list[Any]]:
    function = globals()[given["family"]]
    return function, [given[name] for name in inspect.signature(function).parameters]


def eagerly(**given: Any) -> Callable[[], Outputs]:
    function, values = arguments(given)
    return functools.partial(function, *values)


def compiling(**given: Any) -> Callable[[], Outputs]:
    from _compiled import compiled

    function, values = arguments(given)
    return functools.partial(compiled(function, given["max_autotune"]), *values)
