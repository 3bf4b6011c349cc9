import os

import pytest
from tuned_tables import (
    ALDER,
    BIRCH,
    HEADER,
    commit,
    contents,
    copy,
    example,
    findings,
    git,
    make_tree,
    real,
    row,
)


def test_pull_request_4236_comes_out_as_merged_and_is_undone(kdeck, tmp_path):
    tree = copy(real("pr4236/before"), tmp_path / "t")
    done = kdeck("resolve", tree, "--write")
    assert contents(tree) == contents(real("pr4236/after"))
    assert "another row for 8 of 24 keys" in done.stderr
    kdeck("undo")
    assert contents(tree) == contents(real("pr4236/before"))


def test_a_tree_that_aiter_loads_is_left_alone(kdeck):
    assert kdeck.json("resolve", real("head"))["diff"] == ""
    assert kdeck.json("resolve", real("head"), "--all")["rows_dropped"] == 1


@pytest.mark.parametrize("name", ["conflict-markers", "broken-rows", "short-rows"])
def test_nothing_is_deleted_while_keys_are_uncertain(kdeck, tmp_path, name):
    tree = copy(real(f"history/{name}"), tmp_path / "t")
    assert "uncertain" in kdeck("resolve", tree, "--write", status=2).stderr
    assert contents(tree) == contents(real(f"history/{name}"))


def test_real_conflict_markers_are_settled_and_undone(kdeck, tmp_path):
    tree = copy(real("history/conflict-markers"), tmp_path / "t")
    ours = kdeck.json("check", tree, status=1)
    kdeck("resolve", tree, "--markers", "both", "--write")
    report = kdeck.json("check", tree)
    assert report["rows"] >= ours["rows"] - len(findings(ours, "duplicate"))
    kdeck("undo")
    assert contents(tree) == contents(real("history/conflict-markers"))


@pytest.mark.parametrize(
    ("side", "base", "expected"),
    [
        ("ours", "", row(2, 9) + row(3)),
        ("theirs", "", row(2, 8, "y") + row(4)),
        ("both", "", row(2, 8, "y") + row(3) + row(4)),
        ("both", "||||||| base\n" + row(3), row(2, 8, "y") + row(4)),
    ],
)
def test_markers_settle_to_either_side_or_both(kdeck, tmp_path, side, base, expected):
    hunk = f"<<<<<<< a\n{row(2, 9)}{row(3)}{base}=======\n{row(2, 8, 'y')}{row(4)}>>>>>>> b\n"
    tree = make_tree(tmp_path / "t", alder=row(1) + hunk)
    kdeck("resolve", tree, "--markers", side, "--write")
    assert (tree / ALDER).read_text() == HEADER + row(1) + expected


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_preview_changes_nothing_and_applies_as_a_patch(kdeck, tmp_path, newline):
    tree = example(tmp_path)
    (tree / ALDER).write_bytes((tree / ALDER).read_bytes().rstrip().replace(b"\n", newline))
    before, patched = contents(tree), copy(tree, tmp_path / "patched")
    (tmp_path / "patch").write_bytes(kdeck.json("resolve", tree)["diff"].encode())
    assert contents(tree) == before and not kdeck.db.exists()
    git(patched, "apply", tmp_path / "patch")
    kdeck("resolve", tree, "--write", "--message", "why")
    assert contents(patched) == contents(tree) != before
    assert "Keep alder at M = 4096: birch line 10 has an error" in (tmp_path / "why").read_text()


def test_fastest_is_aiters_rule_and_keep_overrides_it(kdeck, tmp_path):
    tree = make_tree(
        tmp_path / "t", alder=row(1, 0) + row(2, 0), birch=row(1, 5, "y") + row(2, 6, "y")
    )
    kdeck("resolve", tree, "--policy", "fastest", "--keep", "birch:3", "--write")
    assert (tree / ALDER).read_text() == HEADER + row(1, 0)
    assert (tree / BIRCH).read_text() == HEADER + row(2, 6, "y")


def test_fresh_timings_overturn_stored_ones(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1, 5), birch=row(1, 6, "y"))
    (tmp_path / "timed.csv").write_text(HEADER + row(1, 8) + row(1, 7, "y"))
    kdeck("resolve", tree, "--measured", "timed.csv", "--write")
    assert (tree / ALDER).read_text() == HEADER


def test_mine_only_changes_no_other_file_and_says_the_cost(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1, 10))
    commit(tree)
    (tree / BIRCH).write_text(HEADER + row(1, 5, "y") + row(2))
    assert "--mine" in kdeck("resolve", tree, "--policy", "mine-only", status=2).stderr
    done = kdeck("resolve", tree, "--policy", "mine-only", "--base", "main", "--write")
    assert "2.00x" in done.stderr
    assert (tree / ALDER).read_text() == HEADER + row(1, 10)
    assert (tree / BIRCH).read_text() == HEADER + row(2)


def test_mine_only_exits_1_if_others_still_clash(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1), birch=row(1, 5, "y"), cedar=row(1, 6, "z"))
    kdeck("resolve", tree, "--policy", "mine-only", "--mine", tree / BIRCH, "--write", status=1)
    assert kdeck.json("check", tree, status=1)["rows"] == 2


def test_mode_owner_and_links_stay(kdeck, tmp_path):
    tree = example(tmp_path)
    target = (tree / ALDER).rename(tmp_path / "elsewhere.txt")
    (tree / ALDER).symlink_to(target)
    target.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(target, 1234, 5678)
    before = target.stat()
    kdeck("resolve", tree, "--write")
    after = target.stat()
    assert (tree / ALDER).is_symlink() and after.st_size < before.st_size
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )


def test_undo_goes_back_write_by_write_and_spares_later_edits(kdeck, tmp_path):
    tree, other = example(tmp_path), copy(tmp_path / "tables", tmp_path / "tables2")
    original = contents(tree)
    kdeck("resolve", tree, "--write")
    resolved = contents(tree)
    kdeck("resolve", tree, "--drop", "birch:11", "--write")
    kdeck("resolve", other, "--write")
    assert len(kdeck.json("undo", tree, "--list")["writes"]) == 2
    kdeck("undo", tree)
    assert contents(tree) == resolved
    kdeck("undo", tree)
    assert contents(tree) == original
    assert "nothing to undo" in kdeck("undo", tree, status=2).stderr

    (other / ALDER).write_text(HEADER + row(7))
    edited = contents(other)
    assert "has changed since" in kdeck("undo", status=2).stderr
    kdeck("undo", "--forget")
    assert contents(other) == edited and kdeck.json("undo", "--list")["writes"] == []


def test_a_suspect_series_is_previewed_before_it_is_dropped(kdeck, tmp_path):
    tree = example(tmp_path)
    kdeck("resolve", tree, "--write")
    suspects = kdeck.json("resolve", tree, "--suspects")["suspects"]
    assert [[r["doubt"] for r in s["rows"]] for s in suspects] == [["copied"] * 2, ["untimed"]]
    preview = kdeck("resolve", tree, "--drop", "alder:9").stdout
    assert "M = 1 will run birch's row for M = 16" in preview
    assert "M = 2049-4096 will run aiter's default kernel" in preview
    assert "no suspect rows" in kdeck("resolve", tree, "--drop", "alder:2", status=2).stderr
