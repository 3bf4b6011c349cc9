"""Quantisation and the norms of other libraries. Each is imported only when it is to run."""

# kdeck: device hip, cuda

# kdeck: variant vllm
# kdeck: summary vLLM's own kernels
# kdeck: family quant_per_tensor, quant_per_token, quant_per_group, silu_and_mul_quant
# kdeck: needs vllm
# kdeck: call quantise_with_vllm

# kdeck: variant vllm
# kdeck: summary vLLM's own kernels
# kdeck: family rmsnorm, add_rmsnorm
# kdeck: needs vllm
# kdeck: require weight == plain
# kdeck: call normalise_with_vllm

# kdeck: variant sglang
# kdeck: summary SGLang's own kernels
# kdeck: family quant_per_tensor, quant_per_token
# kdeck: needs sgl_kernel
# kdeck: require H % 16 == 0 && stride <= H
# kdeck: call quantise_with_sglang

# kdeck: variant sglang
# kdeck: summary SGLang's own kernels
# kdeck: family rmsnorm, add_rmsnorm
# kdeck: needs sgl_kernel
# kdeck: require quant == none
# kdeck: call normalise_with_sglang

from typing import Any

import torch
from torch import Tensor


def check_format(q: Tensor, format: str, bound: str) -> None:
    usual = "224" if q.dtype == torch.float8_e4m3fnuz else "largest"
    if (format, bound) != ("fp8", usual):
        raise NotImplementedError(f"on this device it has only format=fp8,bound={usual}")


def vllm_ops() -> Any:
    import vllm._custom_ops  # noqa: F401 (it registers the ops)

    return torch.ops._C


def quantise_with_vllm(x: Tensor, q: Tensor, s: Tensor, family: str, **shape: Any) -> Any:
    check_format(q, shape["format"], shape["bound"])
    ops, rows = vllm_ops(), x[:, : q.shape[1]]
    quant = shape.get("quant", family.removeprefix("quant_per_"))
    if family == "silu_and_mul_quant":
        if quant == "static":
            return ops.silu_and_mul_quant(q, x, s[0])
        rows = torch.empty_like(q, dtype=x.dtype)
        ops.silu_and_mul(rows, x)
    if quant == "static":
        return ops.static_scaled_fp8_quant(q, rows, s[0])
    if quant == "dynamic":
        return ops.dynamic_scaled_fp8_quant(q, rows, s[0].zero_())
    if quant == "token":
        limit = s.new_full((1,), 1200) if shape.get("ub") == "1200" else None
        return ops.dynamic_per_token_scaled_fp8_quant(q, rows, s, limit)
    from vllm.model_executor.layers.quantization.utils.fp8_utils import per_token_group_quant_fp8

    by_column = shape["scales"] == "column"
    q, s = per_token_group_quant_fp8(rows, 128, column_major_scales=by_column, use_ue8m0=False)
    return q, s.t() if by_column else s


def normalise_with_vllm(x: Tensor, residual: Tensor, w: Tensor, quant: str, **given: Any) -> None:
    ops, rows, eps = vllm_ops(), x[:, : w.shape[1]], float(given["eps"])
    adds, q, s = given["family"] == "add_rmsnorm", given["q"], given["s"]
    if quant != "none":
        check_format(q, given["format"], given["bound"])
    if quant == "none" and adds:
        ops.fused_add_rms_norm(rows, residual, w[0], eps)
    elif quant == "none":
        ops.rms_norm(given["y"], rows, w[0], eps)
    elif quant == "static" and adds:
        ops.fused_add_rms_norm_static_fp8_quant(q, rows, residual, w[0], s[0], eps)
    elif quant == "static":
        ops.rms_norm_static_fp8_quant(q, rows, w[0], s[0], eps)
    elif quant == "token":
        ops.rms_norm_dynamic_per_token_quant(
            q, rows, w[0], s, eps, None, residual if adds else None
        )
    else:
        raise NotImplementedError("no fused norm with scales by group is wired up")


def quantise_with_sglang(x: Tensor, q: Tensor, s: Tensor, **shape: Any) -> None:
    import sgl_kernel

    check_format(q, shape["format"], shape["bound"])
    if "quant" in shape:
        static = shape["quant"] == "static"
        sgl_kernel.sgl_per_tensor_quant_fp8(x, q, s[0] if static else s[0].zero_(), static)
    elif shape["ub"] == "none":
        sgl_kernel.sgl_per_token_quant_fp8(x, q, s)
    else:
        raise NotImplementedError("it takes no ub")


def normalise_with_sglang(
    x: Tensor, y: Tensor, residual: Tensor, w: Tensor, family: str, weight: str, eps: str
) -> None:
    import sgl_kernel

    rows, prefix = x[:, : w.shape[1]], "gemma_" if weight == "one_plus" else ""
    if family == "rmsnorm":
        getattr(sgl_kernel, prefix + "rmsnorm")(rows, w[0], float(eps), out=y)
    else:
        getattr(sgl_kernel, prefix + "fused_add_rmsnorm")(rows, residual, w[0], float(eps))
