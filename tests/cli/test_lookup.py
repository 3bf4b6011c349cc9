import pytest
from tuned_tables import ALDER, EXAMPLES, example, real

TABLES = EXAMPLES / "tables"


def look_up(kdeck, *args):
    [answer] = kdeck.json("lookup", *args)["lookups"]
    return answer


def test_a_padded_size_is_served(kdeck):
    answer = look_up(kdeck, TABLES, "200x4096x2048", "--gpu", "gfx950")
    assert answer["tried"] == [200, 208, 256]
    assert (answer["row"]["file"], answer["row"]["line"]) == (ALDER, 5)


@pytest.mark.parametrize(
    ("shape", "gpu", "cause"),
    [
        ("m=300, n=4096, k=2048", "gfx950/256", "tuned at 256 and 1024"),
        ("16x6144x1536", "gfx942/304", "cu_num=80"),
        ("16x4096x2047", "gfx950/256", "K=2048"),
        ("token=16,q_type=per_Token", "gfx942/80", "q_type=QuantType.per_1x128"),
    ],
)
def test_a_miss_names_the_field(kdeck, shape, gpu, cause):
    answer = look_up(kdeck, TABLES, shape, "--gpu", gpu)
    assert answer["row"] is None and cause in answer["miss"]


def test_moe_rounds_tokens_ignores_the_activation_and_discards_fallbacks(kdeck, tmp_path):
    assert look_up(kdeck, TABLES, "token=48,act_type=Gelu")["row"]["line"] == 5
    table = example(tmp_path) / "tuned_fmoe.csv"
    table.write_text(table.read_text().rstrip() + "flydsl_fallback\n")
    assert look_up(kdeck, table, "token=48")["row"] is None


def test_the_grouped_table_takes_the_lowest_time(kdeck):
    shape = "token=512,inter_dim=3072,expert=96,topk=6,act_type=Silu,q_dtype_a=float4_e2m1fn_x2"
    assert look_up(kdeck, real("head"), shape, "-t", "grouped")["row"]["line"] == 80


@pytest.mark.parametrize(
    ("shape", "cause"), [("0x64x64", "above 0"), ("N=64", "lacks M"), ("M=1,Q=2", "Q=2")]
)
def test_a_bad_shape_is_trouble(kdeck, shape, cause):
    assert cause in kdeck("lookup", TABLES, shape, status=2).stderr
