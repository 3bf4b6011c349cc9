import pytest
from tuned_tables import EXAMPLES, contents, real

MISS = "not found tuned config in"
MOE = (
    "4096, 512, 64, 4, {}, 'torch.bfloat16', 'torch.int8', 'torch.int8', 'QuantType.per_Token',"
    " True, False)"
)
LOG = f"""\
\x1b[36m(Worker_TP0 pid=1)\x1b[0m [aiter] shape is M:8, N:64, K:32, q_dtype_w:torch.int8, {MISS} \
/tmp/aiter_configs/a8w8_bpreshuffle_tuned_gemm.csv, will use default config!
[aiter] shape is M:8, N:64, K:32 dtype='torch.bfloat16' otype='torch.float32' bias=True, \
scaleAB=False, bpreshuffle=False, {MISS} /mine.csv, will use default config! using torch solution:0
[aiter] shape is B:2, M:8, N:64, K:32 dtype is bf16, {MISS} CKGEMM, will use default config!
[aiter] shape is M:9, N:64, K:32, found padded_M: 16, N:64, K:32 is tuned on cu_num = 80
[aiter] shape is M:7, N:64, K:32, {MISS} /mine.csv, will use default config!
[fused_moe] using 1stage default for ('gfx942', 80, 4, {MOE.format("<ActivationType.Gelu: 1>")}
[fused_moe] using 2stage default for (80, 2, {MOE.format("ActivationType.Gelu")}
[fused_moe] using 2stage (kernelName1='a', kernelName2='b') for (80, 8, {MOE.format("Gelu")}
"""


@pytest.mark.parametrize(("tree", "missing"), [("pr4236/after", 15), ("head", 0)])
def test_glm5_o_proj_on_gfx950(kdeck, tree, missing):
    report = kdeck.json("coverage", real(tree), "--model", "glm5", "--tp", 4, "--gpu", "gfx950")
    [need] = [
        need
        for need in report["shapes"]
        if need["layer"] == "o_proj" and need["table"] == "a8w8_blockscale_bpreshuffle_tuned_gemm"
    ]
    assert (need["shape"]["N"], need["shape"]["K"]) == ("6144", "4096")
    assert len(need["missing"]) == missing


def test_a_models_gaps_become_untuned_lists(kdeck, tmp_path):
    model = ["--model", "glm5", "--tp", 8, "--gpu", "gfx942/80", "--tokens", "50,300"]
    kdeck("coverage", EXAMPLES / "tables", *model, "-o", "lists")
    gemms = (tmp_path / "lists/a8w8_blockscale_untuned_gemm.csv").read_text().splitlines()
    assert "300,4096,2048" in gemms and "50,4096,2048" not in gemms
    moe = (tmp_path / "lists/untuned_fmoe.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in moe] == ["token", "64", "512"]
    assert "torch.float8_e4m3fnuz" in moe[1]


def test_a_log_is_merged_across_ranks(kdeck, tmp_path):
    (tmp_path / "log").write_text(LOG * 2)
    assert "left out 2 log lines" in kdeck("coverage", "--log", "log", "-o", "lists").stderr
    rows = {name: text.decode().split()[1:] for name, text in contents(tmp_path / "lists").items()}
    moe = (
        "4096,512,64,4,ActivationType.Gelu,torch.bfloat16,torch.int8,torch.int8,QuantType.per_Token"
    )
    assert rows == {
        "a8w8_bpreshuffle_untuned_gemm.csv": ["8,64,32,torch.int8"],
        "bf16_untuned_gemm.csv": ["8,64,32,True,torch.bfloat16,torch.float32,False,False"],
        "bf16_untuned_batched_gemm.csv": ["2,8,64,32"],
        "untuned_fmoe.csv": [f"2,{moe},1,0", f"4,{moe},1,0"],
    }


def test_an_unclear_gpu_is_refused(kdeck):
    log = EXAMPLES / "server-log.txt"
    assert "--gpu" in kdeck("coverage", EXAMPLES / "tables", "--log", log, status=2).stderr
    done = kdeck("coverage", real("head"), "--model", "glm5", "--gpu", "gfx942", status=2)
    assert "gfx942/304" in done.stderr
