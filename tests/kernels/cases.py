"""The shapes that each family is tested on."""

# Between them, a family's shapes reach every code path of its default configs.
COMPILED = {
    "silu_and_mul": ["3x512", "5x781,dtype=f16"],
    "gelu_and_mul": ["5x781"],
    "gelu_tanh_and_mul": ["3x512,dtype=f16"],
    "gemm_bf16": ["7x80x328,bias=yes"],
    "gemm_a8w8": ["19x48x256", "83x48x288,layout=shuffled,dtype=int8,bias=yes"],
    "gemm_a8w8_blockscale": ["19x144x400", "35x144x256,layout=shuffled"],
}

EDGES = {
    "silu_and_mul": ["1x1", "3x7", "1x8", "1x9", "7x9", "2x15", "83x10", "2x11008", "3x13829"],
    "gelu_and_mul": ["4x2048,dtype=f16"],
    "gelu_tanh_and_mul": ["9x1003"],
    "gemm_bf16": ["1x32x128,layout=shuffled", "3x5x7"],
    "gemm_a8w8": ["7x50x128,bias=yes"],
    "gemm_a8w8_blockscale": ["1x576x256", "2x130x3884"],
}
