"""The GEMMs in Triton, specialised for N and K: one tiling for decode, and one for the rest."""

# kdeck: family gemm_bf16, gemm_a8w8, gemm_a8w8_blockscale
# kdeck: needs triton
# kdeck: device hip, cuda
# kdeck: require layout == plain

# kdeck: variant triton_decode
# kdeck: summary A Triton kernel with the weights as the tall operand, and split K
# kdeck: param tile_n = 64, 32, 16
# kdeck: param splits = 1, 2, 4
# kdeck: param stages = 6, 4
# kdeck: define tile_m = M <= 16 ? 16 : M <= 32 ? 32 : 64
# kdeck: define swapped = 1
# kdeck: define warps = 4
# kdeck: require M <= 128 && (splits == 1 || N * splits <= 3 * CU_COUNT * tile_n)
# kdeck: call launch

# kdeck: variant triton
# kdeck: summary A Triton kernel with tiles in cache-friendly bands
# kdeck: param tile_m = 128, 64
# kdeck: param tile_n = 128, 64, 256
# kdeck: param stages = 4, 3
# kdeck: define splits = 1
# kdeck: define swapped = 0
# kdeck: define warps = tile_m * tile_n >= 128 * 128 ? 8 : 4
# kdeck: require M > 32 && tile_n <= 2 * tile_m
# kdeck: call launch

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def finish(
    sums: tl.tensor,
    pointers: tl.tensor,
    rows: tl.tensor,
    columns: tl.tensor,
    M: tl.tensor,
    N: tl.constexpr,
    BY_ROWS: tl.constexpr,
    BIAS: tl.constexpr,
) -> None:
    c, a_scale, w_scale, b = pointers
    values = sums.to(tl.float32)
    if BY_ROWS:
        values *= tl.load(a_scale + rows, rows < M) * tl.load(w_scale + columns, columns < N)
    if BIAS:
        values += tl.load(b + columns, columns < N).to(tl.float32)
    tl.store(c + rows.to(tl.int64) * N + columns, values, (rows < M) & (columns < N))


@triton.jit
def multiply(
    a: tl.tensor,
    w: tl.tensor,
    partial: tl.tensor,
    pointers: tl.tensor,
    M: tl.tensor,
    N: tl.constexpr,
    K: tl.constexpr,
    BY_ROWS: tl.constexpr,
    BY_BLOCKS: tl.constexpr,
    BIAS: tl.constexpr,
    TILE_M: tl.constexpr,
    TILE_N: tl.constexpr,
    TILE_K: tl.constexpr,
    SPLITS: tl.constexpr,
    SWAPPED: tl.constexpr,
) -> None:
    tile_m, tile_n = tl.swizzle2d(
        tl.program_id(0) // tl.cdiv(N, TILE_N),
        tl.program_id(0) % tl.cdiv(N, TILE_N),
        tl.cdiv(M, TILE_M),
        tl.cdiv(N, TILE_N),
        8,
    )
    m = tile_m * TILE_M + tl.arange(0, TILE_M)
    n = tile_n * TILE_N + tl.arange(0, TILE_N)
    k = tl.arange(0, TILE_K)
    # Of the product's two sides, the first is the tall one.
    if SWAPPED:
        rows, columns = m[None, :], n[:, None]
        first, second = w + columns % N * K + k[None, :], a + rows % M * K + k[:, None]
        sums = tl.zeros((TILE_N, TILE_M), partial.dtype.element_ty)
    else:
        rows, columns = m[:, None], n[None, :]
        first, second = a + rows % M * K + k[None, :], w + columns % N * K + k[:, None]
        sums = tl.zeros((TILE_M, TILE_N), partial.dtype.element_ty)
    blocks: tl.constexpr = (K + 127) // 128
    for step in range(tl.program_id(1), tl.cdiv(K, TILE_K), SPLITS):
        if K % TILE_K == 0:
            left, right = tl.load(first + step * TILE_K), tl.load(second + step * TILE_K)
        else:
            left = tl.load(first + step * TILE_K, k[None, :] < K - step * TILE_K, 0.0)
            right = tl.load(second + step * TILE_K, k[:, None] < K - step * TILE_K, 0.0)
        if BY_BLOCKS:
            scale = tl.load(pointers[1] + rows % M * blocks + step)
            if TILE_N <= 128:
                scale *= tl.load(pointers[2] + tile_n * TILE_N // 128 * blocks + step)
            else:
                scale = scale * tl.load(pointers[2] + columns % N // 128 * blocks + step)
            sums += tl.dot(left, right) * scale
        elif a.dtype.element_ty.is_fp8():
            sums = tl.dot(left, right, sums, max_num_imprecise_acc=128)
        else:
            sums = tl.dot(left, right, sums, out_dtype=sums.dtype)
    if SPLITS == 1:
        finish(sums, pointers, rows, columns, M, N, BY_ROWS, BIAS)
    else:
        tl.store(
            partial + (tl.program_id(1) * M + rows) * N + columns, sums, (rows < M) & (columns < N)
        )


@triton.jit
def reduce(
    partial: tl.tensor,
    pointers: tl.tensor,
    M: tl.tensor,
    N: tl.constexpr,
    BY_ROWS: tl.constexpr,
    BIAS: tl.constexpr,
    SPLITS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(1)
    columns = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    parts = tl.load(
        partial + (tl.arange(0, SPLITS)[:, None] * M + row) * N + columns, columns[None, :] < N
    )
    finish(tl.sum(parts, 0), pointers, row, columns, M, N, BY_ROWS, BIAS)


def launch(
    c: Tensor,
    a: Tensor,
    w: Tensor,
    a_scale: Tensor,
    w_scale: Tensor,
    b: Tensor,
    family: str,
    M: int,
    N: int,
    K: int,
    tile_m: int,
    tile_n: int,
    splits: int,
    swapped: int,
    warps: int,
    stages: int,
) -> None:
    by_rows, by_blocks, bias = family == "gemm_a8w8", family.endswith("blockscale"), len(b) > 0
    tile_k = (256 if swapped and not by_blocks else 128) // a.element_size()
    sum_type = torch.int32 if a.dtype == torch.int8 else torch.float32
    partial = torch.empty((splits, M, N) if splits > 1 else 1, dtype=sum_type, device=a.device)
    pointers = (c, a_scale, w_scale, b)
    multiply[(triton.cdiv(M, tile_m) * triton.cdiv(N, tile_n), splits)](
        a,
        w,
        partial,
        pointers,
        M,
        N,
        K,
        by_rows,
        by_blocks,
        bias,
        tile_m,
        tile_n,
        tile_k,
        splits,
        swapped,
        num_warps=warps,
        num_stages=stages,
    )
    if splits > 1:
        reduce[(triton.cdiv(N, 512), M)](partial, pointers, M, N, by_rows, bias, splits, 512)
