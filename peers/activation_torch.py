"""The gated activations as a model's own PyTorch code has them."""

# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul

# kdeck: variant eager
# kdeck: summary PyTorch, one kernel for the gate and one for the product
# kdeck: call gated

# kdeck: variant compile
# kdeck: summary torch.compile with static shapes, with and without its autotuning
# kdeck: param max_autotune = 0, 1
# kdeck: prepare compile_gated

import functools
from collections.abc import Callable

from torch import Tensor
from torch.nn import functional


def gated(x: Tensor, family: str) -> Tensor:
    gate, up = x.chunk(2, dim=-1)
    if family == "silu_and_mul":
        return functional.silu(gate) * up
    return functional.gelu(gate, approximate="tanh" if "tanh" in family else "none") * up


def compile_gated(x: Tensor, family: str, max_autotune: int) -> Callable[[], Tensor]:
    from _compiled import compiled

    return functools.partial(compiled(gated, max_autotune), x, family)
