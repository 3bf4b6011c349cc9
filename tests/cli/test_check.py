import csv
from collections import Counter

import pytest
from tuned_tables import (
    ALDER,
    BIRCH,
    EXAMPLES,
    FAMILY,
    HEADER,
    commit,
    example,
    findings,
    git,
    make_tree,
    places,
    real,
    row,
)


def test_head_has_no_errors_and_the_known_warnings(kdeck):
    report = kdeck.json("check", real("head"))
    assert (report["files"], report["rows"]) == (86, 54013)
    assert findings(report, severity="error") == []
    with (real("head").parent / "head_findings.csv").open() as file:
        known = [
            (r["check"], r["file"].split("/")[-1], int(r["line"])) for r in csv.DictReader(file)
        ]
    for check, kind, extra in [
        ("above_ceiling", "above_ceiling", 0),
        ("copy_of_other_gpu_row", "copied", 32),  # the originals
        ("moe_token_unreachable", "unreachable", 0),
        ("no_timing", "no_timing", 6),  # the placeholders
        ("tflops_mismatch", "derived_mismatch", 0),
    ]:
        expected = {(name, line) for label, name, line in known if label == check}
        found = {(name.split("/")[-1], line) for name, line in places(findings(report, kind))}
        assert expected <= found and len(found - expected) == extra, kind
    assert len(findings(report, "slow_outlier")) == 6
    assert places(findings(report, "duplicate")) == {
        ("tuned_grouped_fmoe.csv", n) for n in (73, 80)
    }
    assert places(findings(report, "not_loaded")) == {("asm_a8w8_gemm.csv", 1)}
    assert Counter(f["table"] for f in findings(report, "shadowed"))["a8w8_tuned_gemm"] == 24


@pytest.mark.parametrize(
    ("tree", "counts"),
    [
        (
            "pr4236/before",
            {"a8w8_bpreshuffle_tuned_gemm": 14, "a8w8_blockscale_bpreshuffle_tuned_gemm": 10},
        ),
        ("pr4236/after", {}),
        ("history/shared-shapes", {"bf16_tuned_gemm": 60}),
    ],
)
def test_real_duplicates(kdeck, tree, counts):
    report = kdeck.json("check", real(tree), status=1 if counts else 0)
    assert Counter(f["table"] for f in findings(report, "duplicate", "error")) == counts


@pytest.mark.parametrize(
    ("tree", "count", "some_lines"),
    [("conflict-markers", 6, {1, 68}), ("broken-rows", 2, {2, 703}), ("short-rows", 6190, {6})],
)
def test_real_malformed_files(kdeck, tree, count, some_lines):
    report = kdeck.json("check", real(f"history/{tree}"), status=1)
    found = places(findings(report, "malformed", "error"))
    assert len(found) == count and some_lines <= {line for _, line in found}


@pytest.mark.parametrize(("tree", "status"), [("head", 0), ("history/broken-rows", 1)])
def test_the_default_output_fits_a_screen(kdeck, tree, status):
    assert len(kdeck("check", real(tree), status=status).stdout.splitlines()) <= 12


@pytest.mark.parametrize(
    ("save", "complaint"),
    [
        (lambda text: "\ufeff" + text, None),
        (lambda text: text.replace("\n", "\r\n"), None),
        (lambda text: text.replace("\n", "\n\n  \n"), None),
        (lambda text: text.replace(",80,", ',"80.0",'), None),
        (lambda text: text.replace(",", ";").replace(".", ","), "semicolons"),
        (lambda text: text.replace(",", "\t"), "tabs"),
        (lambda text: text + ",,,,,,,,,,,,\n", "empty cells"),
        (lambda text: "Tuned for birch, by M\n\n" + text, "title"),
        (lambda text: text.replace(HEADER, HEADER.upper()), "letter case"),
        (lambda text: text.replace(",", " , "), "spaces"),
    ],
)
def test_any_way_of_saving_gives_the_same_conflicts(kdeck, tmp_path, save, complaint):
    tree = example(tmp_path)
    clean = kdeck.json("resolve", tree)["conflicts"]
    (tree / BIRCH).write_bytes(save((tree / BIRCH).read_text()).encode())
    conflicts = kdeck.json("resolve", tree)["conflicts"]
    assert [(c["key"], [r["kept"] for r in c["rows"]]) for c in conflicts] == [
        (c["key"], [r["kept"] for r in c["rows"]]) for c in clean
    ]
    errors = findings(kdeck.json("check", tree, status=1), "malformed", "error")
    assert complaint in errors[0]["message"] if complaint else errors == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "empty"),
        (HEADER + row("lots"), 'M is "lots"'),
        ((HEADER + row("1.000")).replace(",", ";"), 'M is "1.000"'),
        (HEADER + row(1) + HEADER, "header is repeated"),
        (HEADER + row(1).replace("\n", ",7\n"), "14 cells for 13"),
        (HEADER.replace(",K,", ",depth,") + row(1), "no K column"),
        (HEADER + '"' + row(1), "quote"),
        (HEADER + row(1).replace(",ck,", ",kdeck,"), "libtype kdeck"),
    ],
)
def test_malformed_files_name_the_cause(kdeck, tmp_path, text, complaint):
    tree = make_tree(tmp_path / "t")
    (tree / ALDER).write_text(text)
    error = findings(kdeck.json("check", tree, status=1), severity="error")[-1]
    assert complaint in error["message"] and error["rows"][0]["file"] == ALDER


def test_a_space_in_the_untuned_header_is_an_error(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1) + row(1, n=128))
    (tree / "a8w8_blockscale_untuned_gemm.csv").write_text("M, N, K\n")
    [error] = findings(kdeck.json("check", tree, status=1), severity="error")
    assert error["kind"] == "malformed" and "untuned" in error["rows"][0]["file"]


def test_duplicates_that_the_loader_misses_are_graded_by_the_lookup(kdeck, tmp_path):
    tree = example(tmp_path)
    header, first, *_ = (tree / "tuned_fmoe.csv").read_text().splitlines()
    untagged = f"{header.removesuffix(',_tag')}\n{first.removesuffix(',')}\n"
    (tree / "model_configs/oak_tuned_fmoe.csv").write_text(untagged)
    assert len(findings(kdeck.json("check", tree, "-t", "fmoe"), "duplicate", "warning")) == 1

    alone = make_tree(tmp_path / "alone")
    (alone / f"{FAMILY}.csv").write_text(HEADER + row(1) + row(1) + row(2) + row(2, us=9))
    report = kdeck.json("check", alone, status=1)
    assert [f["severity"] for f in findings(report, "duplicate")] == ["error", "warning"]


def test_a_new_family_is_keyed_by_its_untuned_header(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t")
    (tree / "conv_untuned.csv").write_text("width,causal\n")
    (tree / "conv_tuned.csv").write_text(
        "cu_num,width,causal,tile,us\n80,4,True,8,2\n80,5,True,8,2\n"
    )
    (tree / "model_configs/oak_conv_tuned.csv").write_text(
        "cu_num,width,causal,tile,us\n80,4,1,9,3\n"
    )
    [error] = findings(kdeck.json("check", tree, status=1), severity="error")
    assert (error["kind"], error["table"]) == ("duplicate", "conv_tuned")


def test_files_outside_the_globs_are_reported(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t")
    (tree / "model_configs/old").mkdir()
    names = [
        f"oak_{FAMILY}.csv",
        "model_configs/a8w8_oak_tuned_gemm.csv",
        f"model_configs/old/{FAMILY}.csv",
    ]
    for name in names:
        (tree / name).write_text(HEADER + row(1))
    assert places(kdeck.json("check", tree)["findings"]) == {(name, 1) for name in names}


def test_base_shows_only_what_the_branch_adds(kdeck, tmp_path):
    checkout = tmp_path / "aiter"
    configs = make_tree(checkout / "aiter/configs", alder=row(1) + row(2, us=0) + row(4, us=0))
    commit(checkout)
    git(checkout, "branch", "mine")
    (configs / ALDER).write_text(HEADER + row(1))
    commit(checkout)
    git(checkout, "checkout", "-q", "mine")
    (configs / BIRCH).write_text(HEADER + row(1, kernel="y"))
    report = kdeck.json("check", checkout, "--base", "main", status=1)
    assert [f["kind"] for f in report["findings"]] == ["duplicate"]
    notes = kdeck("check", configs, "--base", "main", "--github", status=1).stdout.splitlines()
    assert notes[1].startswith(f"::error file=aiter/configs/{BIRCH},line=2,title=duplicate::")
    assert "nowhere" in kdeck("check", checkout, "--base", "nowhere", status=2).stderr


def test_the_users_ceilings_replace_the_shipped_ones(kdeck, tmp_path):
    ceilings = tmp_path / "config/kdeck/configs/ceilings.ini"
    ceilings.parent.mkdir(parents=True)
    ceilings.write_text("[gfx942/80]\ntflops8 = 1000\n")
    assert len(findings(kdeck.json("check", EXAMPLES / "tables", status=1), "above_ceiling")) == 1
    ceilings.write_text("[gfx942/80]\ntflops8 = lots\n")
    assert "tflops8" in kdeck("check", EXAMPLES / "tables", status=2).stderr


def test_no_escape_sequence_is_printed(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1, us="\x1b[2J"), birch=row(1, kernel="\x1b[2J"))
    for command, status in [(["check"], 1), (["resolve"], 0), (["lookup"], 0)]:
        shape = ["1x64x64"] if command == ["lookup"] else []
        done = kdeck(*command, tree, *shape, status=status)
        assert "\x1b" not in done.stdout + done.stderr


def test_a_path_with_no_tables_is_trouble(kdeck, tmp_path):
    assert "no tuned table" in kdeck("check", tmp_path, status=2).stderr
    assert "gone.csv" in kdeck("check", "gone.csv", status=2).stderr
    assert "bf16_tuned_gemm" in kdeck("check", EXAMPLES / "tables", "-t", "bf17", status=2).stderr
