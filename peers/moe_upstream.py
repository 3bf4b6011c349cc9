"""Routing and the sum of other libraries. Each is imported only when it is to run."""

# kdeck: device hip, cuda

# kdeck: variant vllm
# kdeck: summary vLLM's own kernel
# kdeck: family moe_sum
# kdeck: needs vllm
# kdeck: require k > 4 || k <= 2
# kdeck: call sum_with_vllm

# kdeck: variant sglang
# kdeck: summary SGLang's own kernel
# kdeck: family moe_topk
# kdeck: needs sgl_kernel
# kdeck: require scoring == softmax && shared == no
# kdeck: call route_with_sglang

from torch import Tensor


def sum_with_vllm(y: Tensor, out: Tensor, k: int) -> None:
    """At k = 3 and 4 it rounds every partial sum, which the contract does not admit."""
    from vllm import _custom_ops

    _custom_ops.moe_sum(y.unflatten(0, (-1, k)), out)


def route_with_sglang(logits: Tensor, ids: Tensor, w: Tensor, renormalize: str, scale: str) -> None:
    import sgl_kernel

    sgl_kernel.topk_softmax(w, ids, logits, renormalize=renormalize == "yes")
    if scale != "1":
        w.mul_(float(scale))
