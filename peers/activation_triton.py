"""The gated activations as one Triton kernel, specialised for the width."""

# kdeck: variant triton
# kdeck: summary A Triton kernel over the flattened output
# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul
# kdeck: needs triton
# kdeck: device hip, cuda
# kdeck: param warps = 4, 2, 8
# kdeck: param per_thread = 8, 2, 4, 16
# kdeck: define block = warps * LANES * per_thread
# kdeck: call launch

import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def gated(
    y: tl.tensor,
    x: tl.tensor,
    count: tl.tensor,
    D: tl.constexpr,
    FAMILY: tl.constexpr,
    BLOCK: tl.constexpr,
    WIDE: tl.constexpr,
) -> None:
    block = tl.program_id(0)
    if WIDE:
        block = block.to(tl.int64)
    at = block * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    gates = x + at // D * (2 * D) + at % D
    g = tl.load(gates, inside).to(tl.float32)
    up = tl.load(gates + D, inside).to(tl.float32)
    if FAMILY == "silu_and_mul":
        share = tl.sigmoid(g)
    elif FAMILY == "gelu_and_mul":
        share = 0.5 + 0.5 * tl.erf(g * 0.7071067811865476)
    else:
        share = tl.sigmoid(g * (1.5957691216057308 + 0.07135481627260025 * g * g))
    tl.store(y + at, g * share * up, inside)


def launch(y: Tensor, x: Tensor, d: int, family: str, block: int, warps: int) -> None:
    wide = x.numel() + 2 * block >= 1 << 31
    gated[(triton.cdiv(y.numel(), block),)](
        y, x, y.numel(), d, family, block, wide, num_warps=warps
    )
