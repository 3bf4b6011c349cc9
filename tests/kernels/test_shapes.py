"""The shapes that the quantisation, norm and MoE families refuse, and take from a model."""

import pytest


@pytest.mark.parametrize(
    ("family", "shape", "reason"),
    [
        ("quant_per_group", "4x100", "multiple of 128"),
        ("quant_per_token", "4x128,stride=64", "stride is less than the width"),
        ("quant_per_token", "4x128,format=int8,bound=224", "int8 cannot reach"),
        ("rmsnorm", "4x32776", "up to 32768"),
        ("rmsnorm", "4x128,scales=column", "needs quant=group"),
        ("add_rmsnorm", "4x128,format=fnuz", "need a quant"),
        ("moe_topk", "4x257x9,scoring=sigmoid,groups=8", "equal groups"),
        ("moe_topk", "4x32x8,scoring=sigmoid,groups=8", "fewer experts than a token chooses"),
        ("moe_topk", "4x8x1,shared=yes", "at least 2"),
        ("moe_align", "4x4x5", "k is more than E"),
        ("moe_dispatch", "4x64x257x9,ranks=8", "multiple of ranks"),
    ],
)
def test_a_shape_outside_the_contract_is_refused(kdeck, family, shape, reason):
    assert reason in kdeck("run", family, shape, "--device", "cpu", status=2).stderr


@pytest.mark.parametrize(
    ("model", "family", "shape"),
    [
        ("deepseek-v3", "moe_topk", "E=257,k=9,scoring=sigmoid,shared=yes,groups=8,kept=4"),
        ("qwen3.5", "moe_topk", "E=513,k=11,shared=gated"),
        ("qwen3.5", "add_rmsnorm", "H=4096,quant=group,weight=one_plus"),
        ("glm5", "rmsnorm", "H=512,stride=2624"),
        ("glm5", "silu_and_mul_quant", "T=9,d=256"),
        ("glm5", "moe_sum", "H=6144,k=9"),
    ],
)
def test_a_model_gives_its_shapes(kdeck, model, family, shape):
    assert shape in kdeck("list", family, "--model", model, "--device", "cpu").stdout
