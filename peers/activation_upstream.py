"""The gated activations of other libraries. Each is imported only when it is to run."""

# kdeck: device hip, cuda

# kdeck: variant vllm
# kdeck: summary vLLM's own kernel
# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul
# kdeck: needs vllm
# kdeck: call with_vllm

# kdeck: variant sglang
# kdeck: summary SGLang's own kernel
# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul
# kdeck: needs sgl_kernel
# kdeck: require d % 8 == 0
# kdeck: call with_sglang

# kdeck: variant aiter
# kdeck: summary aiter's HIP kernel
# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul
# kdeck: needs aiter
# kdeck: call with_aiter

# kdeck: variant aiter_triton
# kdeck: summary aiter's Triton kernel
# kdeck: family silu_and_mul
# kdeck: needs aiter, triton
# kdeck: call with_aiter_triton

# kdeck: variant liger
# kdeck: summary Liger-Kernel's Triton SwiGLU
# kdeck: family silu_and_mul
# kdeck: needs liger_kernel, triton
# kdeck: call with_liger_swiglu

# kdeck: variant liger
# kdeck: summary Liger-Kernel's Triton GeGLU, given the halves apart as it wants them
# kdeck: family gelu_tanh_and_mul
# kdeck: needs liger_kernel, triton
# kdeck: prepare with_liger_geglu

# kdeck: variant flaggems
# kdeck: summary FlagGems' Triton kernel
# kdeck: family silu_and_mul, gelu_and_mul, gelu_tanh_and_mul
# kdeck: needs flag_gems, triton
# kdeck: call with_flaggems

from collections.abc import Callable

import torch
from torch import Tensor


def with_vllm(y: Tensor, x: Tensor, family: str) -> None:
    import vllm._custom_ops  # noqa: F401 (it registers the ops)

    getattr(torch.ops._C, family)(y, x)


def with_sglang(y: Tensor, x: Tensor, family: str) -> None:
    import sgl_kernel

    getattr(sgl_kernel, family)(x, y)


def with_aiter(y: Tensor, x: Tensor, family: str) -> None:
    import aiter

    getattr(aiter, family)(y, x)


def with_aiter_triton(y: Tensor, x: Tensor) -> None:
    from aiter.ops.triton import activation

    if not hasattr(activation, "fused_silu_mul"):
        raise NotImplementedError("this aiter has no fused_silu_mul yet")
    activation.fused_silu_mul(x, out=y)


def with_liger_swiglu(x: Tensor) -> Tensor:
    from liger_kernel.ops import swiglu

    if not hasattr(swiglu, "swiglu_fused_gate_up_forward"):
        raise NotImplementedError("this Liger-Kernel takes no fused gate and up; upgrade it")
    return swiglu.swiglu_fused_gate_up_forward(x)[-1]


def with_liger_geglu(x: Tensor) -> Callable[[], Tensor]:
    from liger_kernel.ops.geglu import geglu_forward

    gate, up = (half.contiguous() for half in x.chunk(2, dim=-1))
    return lambda: geglu_forward(gate, up)[-1]


def with_flaggems(x: Tensor, family: str) -> Tensor:
    import flag_gems

    gate, up = x.chunk(2, dim=-1)
    if family == "silu_and_mul":
        return flag_gems.silu_and_mul(gate, up)
    return flag_gems.gelu_and_mul(gate, up, "tanh" if "tanh" in family else "none")
