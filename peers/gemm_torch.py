"""The vendor's GEMM library, cuBLAS or hipBLASLt, as PyTorch calls it."""

# kdeck: require layout == plain

# kdeck: variant blas
# kdeck: summary cuBLAS or hipBLASLt through torch.mm, by PyTorch's default route and by the Lt one
# kdeck: family gemm_bf16
# kdeck: param lt = 0, 1
# kdeck: call linear

# kdeck: variant scaled_mm
# kdeck: summary torch._scaled_mm with a scale for each row, summing as the contract asks
# kdeck: family gemm_a8w8
# kdeck: device hip, cuda
# kdeck: require dtype == fp8 && N % 16 == 0 && K % 16 == 0
# kdeck: call scaled_by_rows

# kdeck: variant int_mm
# kdeck: summary torch._int_mm and its scaling under torch.compile, with and without autotuning
# kdeck: family gemm_a8w8
# kdeck: device hip, cuda
# kdeck: param max_autotune = 0, 1
# kdeck: require dtype == int8 && N % 8 == 0 && K % 8 == 0
# kdeck: prepare compile_int_mm

# kdeck: variant scaled_mm
# kdeck: summary torch._scaled_mm with block scales, laid out for it beforehand
# kdeck: family gemm_a8w8_blockscale
# kdeck: device hip, cuda
# kdeck: require N % 16 == 0 && K % 128 == 0
# kdeck: prepare scaled_by_blocks

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


def linear(c: Tensor, a: Tensor, w: Tensor, b: Tensor, lt: int) -> None:
    if a.is_cuda:
        torch.backends.cuda.preferred_blas_library("cublaslt" if lt else "default")
    if len(b):
        torch.addmm(b[0], a, w.t(), out=c)
    else:
        torch.mm(a, w.t(), out=c)


def scaled_by_rows(a: Tensor, w: Tensor, a_scale: Tensor, w_scale: Tensor, b: Tensor) -> Tensor:
    bias = b[0] if len(b) else None
    return torch._scaled_mm(a, w.t(), a_scale, w_scale.t(), bias, out_dtype=torch.bfloat16)


def with_rows(tensor: Tensor, rows: int) -> Tensor:
    """Padded with zeros, as a server pads a batch that the library would refuse."""
    as_bytes = tensor.view(torch.uint8)
    return functional.pad(as_bytes, (0, 0, 0, rows - len(tensor))).view(tensor.dtype)


def scaled_by_blocks(
    a: Tensor, w: Tensor, a_scale: Tensor, w_scale: Tensor
) -> Callable[[], Tensor]:
    tokens, blocks = a_scale.shape
    rows = -(-tokens // 4) * 4
    padded = with_rows(a, rows)
    by_column = with_rows(a_scale, rows).t().contiguous().t()
    if blocks % 4 == 0:
        return lambda: torch._scaled_mm(
            padded, w.t(), by_column, w_scale.t(), out_dtype=torch.bfloat16
        )[:tokens]
    # cuBLAS wants the blocks along K padded to four, which only the newer entry point takes.
    aligned = functional.pad(w_scale, (0, -blocks % 4)).t()
    kind = functional.ScalingType
    return lambda: functional.scaled_mm(
        padded, w.t(), by_column, kind.BlockWise1x128, aligned, kind.BlockWise128x128
    )[:tokens]


def int_mm(a: Tensor, w: Tensor, a_scale: Tensor, w_scale: Tensor, b: Tensor) -> Tensor:
    scaled = torch._int_mm(a, w.t())[: len(a_scale)] * a_scale * w_scale.t()
    return (scaled + b if len(b) else scaled).to(torch.bfloat16)


def compile_int_mm(
    a: Tensor, w: Tensor, a_scale: Tensor, w_scale: Tensor, b: Tensor, max_autotune: int
) -> Callable[[], Tensor]:
    from _compiled import compiled

    padded = with_rows(a, max(len(a), 32))
    function = compiled(int_mm, max_autotune)
    return lambda: function(padded, w, a_scale, w_scale, b)
