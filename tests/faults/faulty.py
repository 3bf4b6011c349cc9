"""silu_and_mul with a planted fault for each value of `fault`."""

# kdeck: family silu_and_mul
# kdeck: param fault = 0, 1, 2, 3, 4, 5, 6
# kdeck: call faulty

import ctypes

import torch

NONE, ONE_WRONG, EXCEPTION, CRASH, HANG, REFUSAL, WIDE_RESULT = range(7)


def faulty(x, d, fault):
    y = torch.nn.functional.silu(x[:, :d]) * x[:, d:]
    if fault == ONE_WRONG:
        y[-1, -1:] += 64
    if fault == EXCEPTION:
        raise ValueError("planted")
    if fault == CRASH:
        ctypes.string_at(16)
    while fault == HANG:
        pass
    if fault == REFUSAL:
        raise NotImplementedError("not today")
    return y.float() if fault == WIDE_RESULT else y
