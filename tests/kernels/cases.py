"""The shapes that each family is tested on."""

# Between them, a family's shapes reach every code path of its default configs.
COMPILED = {
    "silu_and_mul": ["3x512", "5x781,dtype=f16"],
    "gelu_and_mul": ["5x781"],
    "gelu_tanh_and_mul": ["3x512,dtype=f16"],
    "silu_and_mul_quant": ["3x384"],
    "quant_per_tensor": ["5x264"],
    "quant_per_token": ["5x1032,ub=1200"],
    "quant_per_group": ["7x384,scales=column,format=fnuz,bound=224,dtype=f16"],
    "rmsnorm": ["7x128,stride=136,quant=group,weight=one_plus"],
    "add_rmsnorm": ["5x1024"],
    "gemm_bf16": ["7x80x328,bias=yes"],
    "gemm_a8w8": ["19x48x256", "83x48x288,layout=shuffled,dtype=int8,bias=yes"],
    "gemm_a8w8_blockscale": ["19x144x400", "35x144x256,layout=shuffled"],
    "moe_topk": [
        "9x257x9,scoring=sigmoid,shared=yes,groups=8,kept=4,scale=2.5",
        "3x513x11,shared=gated",
    ],
    "moe_align": ["70x513x11,padded=yes"],
    "moe_dispatch": ["70x16x256x8,ranks=8,routing=skewed"],
    "moe_combine": ["5x264x32x8"],
    "moe_sum": ["3x136x9"],
}

EDGES = {
    "silu_and_mul": ["1x1", "3x7", "1x8", "1x9", "7x9", "2x15", "83x10", "2x11008", "3x13829"],
    "gelu_and_mul": ["4x2048,dtype=f16"],
    "gelu_tanh_and_mul": ["9x1003"],
    "silu_and_mul_quant": ["5x781,quant=token,dtype=f16"],
    # The second has every finite input, so it tries every rounding of the device's conversion.
    "quant_per_tensor": ["1x1", "64x4096,quant=static"],
    "quant_per_token": ["19x17,format=int8", "5x8193,stride=8200,format=ocp"],
    "quant_per_group": ["37x1024"],
    "rmsnorm": ["5x8", "4x5125,dtype=f16,eps=1e-5"],
    "add_rmsnorm": ["5x769,stride=771", "5x6144,quant=token"],
    "gemm_bf16": ["1x32x128,layout=shuffled", "3x5x7"],
    "gemm_a8w8": ["7x50x128,bias=yes"],
    "gemm_a8w8_blockscale": ["1x576x256", "2x130x3884"],
    "moe_topk": [
        "10x256x8,scoring=sigmoid",
        "4x160x6,scoring=sigmoid,groups=4,kept=2,ties=yes,renormalize=no",
        "4x60x4,ties=yes,renormalize=no",
        "4x1024x32,dtype=bf16",
        "2x1x1",
    ],
    "moe_align": ["1400x257x9,B=64,routing=skewed", "300x4x2,B=3,routing=single"],
    "moe_dispatch": ["40x9x300x2,ranks=6,step=regroup"],
    "moe_combine": ["9x9x12x2,ranks=3,step=ungroup,routing=skewed"],
    "moe_sum": ["2x131x13,dtype=f16"],
}
