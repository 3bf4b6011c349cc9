"""torch.compile, set up for a fair race."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch._dynamo

# Every shape gets a kernel of its own. Past these limits, torch would quietly run eagerly.
for limit in ("cache_size_limit", "accumulated_cache_size_limit"):
    setattr(torch._dynamo.config, limit, 1 << 16)


@functools.cache
def compiled(function: Callable[..., Any], max_autotune: int) -> Callable[..., Any]:
    """One graph with static shapes. kdeck captures it, so torch's own graphs stay off."""
    mode = "max-autotune-no-cudagraphs" if max_autotune else "default"
    result: Callable[..., Any] = torch.compile(function, fullgraph=True, dynamic=False, mode=mode)
    return result
