import csv

import pytest
from tuned_tables import ALDER, FAMILY, HEADER, contents, example, findings, make_tree, real, row

ALDER_LIST = ALDER.replace("tuned", "untuned")


def land(kdeck, tree, text, *options, name="alder", status=0):
    (kdeck.folder / f"{FAMILY}.csv").write_text(text)
    return kdeck("export", f"{FAMILY}.csv", "--into", tree, "--name", name, *options, status=status)


def test_head_exports_whole_and_free_of_duplicates(kdeck, tmp_path):
    lines = kdeck("export", real("head"), "-o", "out").stdout.splitlines()
    assert len(lines) == 13
    assert f"export AITER_CONFIG_FMOE='{tmp_path}/out/tuned_fmoe.csv'" in lines
    report = kdeck.json("check", "out")
    assert report["rows"] == 54013 - 1
    assert findings(report, "duplicate") == findings(report, "malformed") == []


def test_a_spreadsheets_file_is_exported_as_aiter_reads_it(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t")
    (tree / ALDER).write_text("Title\nCU_NUM;m;n;k;us;kernelName;note\n256; 1;64;64;2,5;a,b;=1+1\n")
    kdeck("export", tree, "-o", "out")
    with (tmp_path / f"out/{FAMILY}.csv").open() as file:
        [cells] = csv.DictReader(file)
    wanted = {"gfx": "gfx950", "M": "1", "us": "2.5", "kernelName": "a,b", "note": "'=1+1"}
    assert wanted.items() <= cells.items()


def test_export_refuses_duplicates_and_its_own_input(kdeck, tmp_path):
    tree = example(tmp_path)
    assert "kdeck resolve" in kdeck("export", tree, "-o", "out", status=2).stderr
    assert not (tmp_path / "out").exists()
    kdeck("resolve", tree, "--write")
    assert "another folder" in kdeck("export", tree, "-o", tree, status=2).stderr


def test_landing_adds_and_replaces_by_key_and_is_undone(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t")
    kept = (HEADER + row(1, "9.50") + "\n").replace("\n", "\r\n")
    (tree / ALDER).write_bytes((kept + row(2, 9) + row(4).rstrip()).encode())
    (tree / ALDER_LIST).write_text("M,N,K\n1, 64, 64\n2, 64, 64\n")
    before = contents(tree)
    fresh = HEADER + row(1, 9.5) + row(2, 7, "y") + row(8) + row(16, -1)
    assert f"+{row(8).strip()}" in land(kdeck, tree, fresh, "--dry-run").stdout
    assert contents(tree) == before

    done = land(kdeck, tree, fresh)
    assert "1 added, 1 replaced, 1 unchanged" in done.stdout and "AITER_REBUILD" in done.stderr
    landed = (row(2, 7, "y") + row(4) + row(8)).replace("\n", "\r\n")
    assert (tree / ALDER).read_bytes() == (kept + landed).encode()
    assert (tree / ALDER_LIST).read_text() == "M,N,K\n1, 64, 64\n2, 64, 64\n8,64,64\n16,64,64\n"
    kdeck("undo")
    assert contents(tree) == before


def test_a_new_model_gets_files_that_aiter_globs_and_its_clashes_are_told(kdeck, tmp_path):
    tree = make_tree(tmp_path / "aiter/aiter/configs", birch=row(1))
    before = contents(tree)
    fresh = (HEADER + row(1, 5, "y") + row(2)).replace(",ck,", ",cktile,")
    assert "kdeck resolve" in land(kdeck, tmp_path / "aiter", fresh, status=1).stderr
    assert (tree / ALDER).read_text() == fresh
    assert (tree / ALDER_LIST).read_text() == "M,N,K\n1,64,64\n2,64,64\n"
    kdeck("undo")
    assert contents(tree) == before


@pytest.mark.parametrize(
    ("fresh", "name", "cause"),
    [
        (HEADER + row(2).replace(",ck,", ",kdeck,"), "birch", "kdeck emit"),
        (HEADER + row(2) + row(2, 3), "birch", "same key"),
        (HEADER + row(2) + "cut,short\n", "birch", "uncertain"),
        (HEADER + row(2, gpu="gfx1250,256"), "alder", "no gfx column"),
        (HEADER + row(2), "../birch", "cannot name"),
        (HEADER + row(2), "untuned", "cannot name"),
    ],
    ids=range(6),
)
def test_landing_refuses_what_aiter_would_misread(kdeck, tmp_path, fresh, name, cause):
    tree = make_tree(tmp_path / "t")
    (tree / ALDER).write_text(HEADER.replace("gfx,", "") + row(1, gpu="80"))
    before = contents(tree)
    assert cause in land(kdeck, tree, fresh, name=name, status=2).stderr
    assert contents(tree) == before


def test_own_results_export_and_compare_but_never_land(kdeck, tmp_path):
    assert "nothing to export" in kdeck("export", "-o", "own", status=2).stderr
    kdeck("tune", "silu_and_mul", "2x64", "--device", "cpu")
    [file] = kdeck.json("export", "-o", "own")["files"]
    assert file == {"file": "own/kdeck_silu_and_mul_tuned.csv", "rows": 1}
    report = kdeck.json("compare", "results", "own")
    assert (report["shared"], report["geomean"]) == (1, 1)
    tree = make_tree(tmp_path / "t")
    assert "kdeck emit" in kdeck("export", "own", "--into", tree, "--name", "a", status=2).stderr
