"""From aiter's lists to kdeck's tuning, and from its winners back to aiter's layouts."""

import contextlib
import csv
import shutil
import sqlite3

import pytest
from conftest import Kdeck
from tuned_tables import contents, make_tree, real

QUICK = ["--device", "cpu", "--variant", "portable", "--candidates", 1]
FNUZ = "torch.float8_e4m3fnuz"
BF16 = "torch.bfloat16"
LISTS = {
    "m_untuned_gemm.csv": "M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle\n"
    f"2,32,64,TRUE,{BF16},{BF16},FALSE,TRUE\n2,32,64,False,{BF16},torch.float32,False,False\n",
    "a8w8_untuned_gemm.csv": f"M,N,K,q_dtype_w\n2,32,64,torch.int8\n2,32,64,{FNUZ}\n",
    "a8w8_bpreshuffle_untuned_gemm.csv": "M,N,K,q_dtype_w\n2,32,64,torch.float8_e4m3fn\n",
    "a8w8_blockscale_untuned_gemm.csv": "M,N,K\n2,32,128\n",
    "m_a8w8_blockscale_bpreshuffle_untuned_gemm.csv": "M,N,K\n2,32,128\n",
}
TABLES = ["bf16", "a8w8", "a8w8_bpreshuffle", "a8w8_blockscale", "a8w8_blockscale_bpreshuffle"]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, compile_cache):
    """The lists lie beside the export's folder, as they do for a user."""
    kdeck = Kdeck(tmp_path_factory.mktemp("gemm"), compile_cache)
    kdeck.said = {}
    for name, text in LISTS.items():
        (kdeck.folder / name).write_text(text)
        kdeck.said[name] = kdeck("tune", "--shapes", name, *QUICK).stderr
    kdeck("tune", "gemm_a8w8", "2x32x64,bias=yes", *QUICK)
    # A simulated time is so long that tflops and bw would round to 0.
    with contextlib.closing(sqlite3.connect(kdeck.db)) as db, db:
        db.execute("UPDATE run_documents SET document = json_set(document, '$.time_us', 0.002)")
    kdeck("export", "-o", "out")
    return kdeck


def read(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def exported(kdeck, table):
    return read(kdeck.folder / f"out/kdeck_{table}_tuned.csv")


def test_a_row_outside_the_contract_is_skipped_and_counted(tuned):
    assert "skipped 1 of 2 rows" in tuned.said["m_untuned_gemm.csv"]
    [row] = exported(tuned, "bf16")
    assert list(row.values())[2:11] == [
        *("2", "32", "64", "True", BF16, BF16, "False", "True", "kdeck")
    ]


def test_each_winner_goes_to_the_table_whose_key_says_it(tuned):
    assert [row["q_dtype_w"] for row in exported(tuned, "a8w8")] == [FNUZ, "torch.int8"]
    assert [row["q_dtype_w"] for row in exported(tuned, "a8w8_bpreshuffle")] == [FNUZ]
    assert [row["bias"] for row in exported(tuned, "gemm_a8w8")] == ["yes"]
    report = tuned.json("check", "out")
    assert (report["files"], report["rows"], report["findings"]) == (6, 7, [])


@pytest.mark.parametrize("table", TABLES)
def test_the_columns_are_aiters(tuned, table):
    theirs = list(read(real("head") / f"{table}_tuned_gemm.csv")[0])
    assert list(exported(tuned, table)[0]) == theirs + ["libtype"] * ("libtype" not in theirs)


@pytest.mark.parametrize("table", TABLES)
def test_the_derived_columns_follow_aiters_formulas(tuned, table):
    row = exported(tuned, table)[0]
    m, n, k, us = (float(row[name]) for name in ("M", "N", "K", "us"))
    moved = (2 if table == "bf16" else 1) * (m * k + n * k) + 2 * m * n
    assert float(row["bw"]) == pytest.approx(moved / us / 1e3, abs=0.006)
    assert float(row["tflops"]) == pytest.approx(2 * m * n * k / us / 1e6, abs=0.006)


def test_kdecks_rows_never_land_in_an_aiter_tree(tuned, tmp_path):
    checkout = tmp_path / "checkout"
    configs = make_tree(checkout / "aiter/configs")
    (tmp_path / "link").symlink_to(configs / "model_configs")
    renamed = tmp_path / "m_a8w8_tuned_gemm.csv"
    shutil.copy(tuned.folder / "out/kdeck_a8w8_tuned.csv", renamed)
    before = contents(checkout)
    for args in [
        *(["-o", folder] for folder in (checkout, configs, configs / "new/er", tmp_path / "link")),
        *([rows, "--into", checkout, "--name", "m"] for rows in ("out", renamed)),
        [renamed, "-o", tmp_path / "merged"],
    ]:
        assert "kdeck emit" in tuned("export", *args, status=2).stderr
    assert contents(checkout) == before


@pytest.mark.parametrize("table", TABLES)
def test_winners_join_only_their_own_table_and_are_not_ranked(tuned, tmp_path, table):
    """aiter's side has the same sizes in every table, so only the table keeps them apart."""
    [first, *_] = exported(tuned, table)
    theirs = first | {"gfx": "gfx950", "cu_num": "256", "libtype": "ck", "us": "9"}
    if "q_dtype_w" in theirs:
        theirs["q_dtype_w"] = "torch.float8_e4m3fn"
    path = tmp_path / f"{table}_tuned_gemm.csv"
    with open(path, "w") as file:
        csv.writer(file).writerows([theirs, theirs.values()])
    for ours in ("results", "out"):
        report = tuned.json("compare", path, ours)
        assert (report["shared"], report["ranked"], report["methods_differ"]) == (1, 0, True)


def test_a_renamed_export_is_still_not_ranked(tuned, tmp_path):
    text = (tuned.folder / "out/kdeck_a8w8_blockscale_tuned.csv").read_text()
    ours, theirs = (tmp_path / f"{name}_a8w8_blockscale_tuned_gemm.csv" for name in "ab")
    ours.write_text(text)
    theirs.write_text(text.replace("kdeck", "ck"))
    report = tuned.json("compare", ours, theirs)
    assert (report["shared"], report["ranked"], report["methods_differ"]) == (1, 0, True)
