"""The shapes that each family is tested on."""

# Between them, a family's shapes reach every code path of its default configs.
COMPILED = {
    "silu_and_mul": ["3x512", "5x781,dtype=f16"],
    "gelu_and_mul": ["5x781"],
    "gelu_tanh_and_mul": ["3x512,dtype=f16"],
}

EDGES = {
    "silu_and_mul": ["1x1", "3x7", "1x8", "1x9", "7x9", "2x15", "83x10", "2x11008", "3x13829"],
    "gelu_and_mul": ["4x2048,dtype=f16"],
    "gelu_tanh_and_mul": ["9x1003"],
}
