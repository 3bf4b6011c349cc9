"""The Conflicts view, from opening a tree to the commit message."""

import pytest
from tuned_tables import (
    ALDER,
    BIRCH,
    EXAMPLES,
    FAMILY,
    HEADER,
    commit,
    contents,
    copy,
    example,
    make_tree,
    real,
    row,
)


def write(terminal):
    terminal.wait("w write")
    terminal.press("w", "y")
    terminal.wait("✓ Wrote")


def undo_write(terminal):
    terminal.wait("u undo write")
    terminal.press("u", "y")
    terminal.wait("✓ Undid")


def restart(terminal, tree):
    terminal.press("q")
    assert terminal.status() == 0
    terminal.launch("--device", "cpu", tree)


def choose(terminal, key, *answers):
    terminal.press(key)
    for answer in answers:
        terminal.enter(answer)


def test_pull_request_4236_comes_out_as_it_was_merged(tables, tmp_path):
    tree = copy(real("pr4236/before"), tmp_path / "configs")
    terminal = tables(tree, size=(80, 24))
    terminal.wait(r"Conflicts\(24\)(.|\n)*copied ! 7.79 µs +8.01 µs +qwen3.5_397b +glm5 +–")
    terminal.press("A")
    terminal.wait("another row for 8 of 24 keys")
    write(terminal)
    terminal.wait("No duplicate keys")
    assert contents(tree) == contents(real("pr4236/after"))
    restart(terminal, tree)
    undo_write(terminal)
    assert contents(tree) == contents(real("pr4236/before"))


def test_decisions_outlast_quitting_and_the_command_follows_them(kdeck, tables, tmp_path):
    tree = example(tmp_path)
    terminal = tables(tree)
    terminal.wait(r"0 of 9 keys(.|\n)*47.2/688 TFLOPS +err 0%(.|\n)*Keep birch: alder line 9")
    terminal.press("Right", "Enter", "Left")
    terminal.wait(r"4 of 9 keys(.|\n)*▸ +16 .*● alder(.|\n)*alder line 9 +✓ stays.*✗ goes")
    terminal.press("Down", "x")
    terminal.wait("3 of 9 keys")
    terminal.press("u")
    terminal.wait("4 of 9 keys")
    restart(terminal, tree)
    terminal.wait(r"4 of 9 keys(.|\n)*16 .*● alder(.|\n)*64 .*✓ birch")
    terminal.press("A", "p")
    terminal.wait(r"Keep alder at M = 16(.|\n)*^│ -gfx942,80,64,4096")
    assert contents(tree) == contents(EXAMPLES / "tables")
    expected = kdeck.json("resolve", tree)["message"]
    terminal.press("w")
    terminal.wait(r"No duplicate keys(.|\n)*c message")
    assert "gfx942,80,16,4096" in (tree / ALDER).read_text()
    assert "gfx942,80,16,4096" not in (tree / BIRCH).read_text()
    restart(terminal, tree)
    terminal.wait("c message")
    choose(terminal, "c", "")
    terminal.wait("git commit -a -F")
    assert (tmp_path / "commit-message.txt").read_text() == expected


@pytest.mark.parametrize(
    ("answers", "options"),
    [(["fastest"], ["fastest"]), (["mine-only", "birch"], ["mine-only", "--mine", "birch"])],
)
def test_a_policy_writes_what_the_command_does(kdeck, tables, tmp_path, answers, options):
    expected = copy(EXAMPLES / "tables", tmp_path / "expected")
    kdeck("resolve", expected, "--write", "--policy", *options)
    terminal = tables(example(tmp_path))
    choose(terminal, "P", *answers)
    terminal.wait("keeps a distrusted row over a trusted one")
    write(terminal)
    assert contents(tmp_path / "tables") == contents(expected)


def test_mine_only_by_branch_says_what_it_costs_and_leaves(tables, tmp_path):
    tree = make_tree(tmp_path / "tree", alder=row(1, 20, "a") + row(2), birch=row(2))
    commit(tree)
    before = contents(tree)
    mine = tree / f"model_configs/cedar_{FAMILY}.csv"
    mine.write_text(HEADER + row(1, 10, "c"))
    terminal = tables(tree)
    choose(terminal, "P", "mine-only", "branch", "\x15main")
    terminal.wait(r"new since main(.|\n)*1 still duplicated(.|\n)*2.00x the time")
    terminal.press("w")
    terminal.wait(r"Resolve 1 duplicate key (.|\n)*leaves 1 key duplicated")
    terminal.press("y")
    terminal.wait(r"Conflicts\(1\)")
    assert mine.read_text() == HEADER and before.items() <= contents(tree).items()


def test_any_of_three_rows_can_be_kept(tables, tmp_path):
    rows = {"alder": row(1, 9, "a"), "birch": row(1, 11, "b"), "cedar": row(1, 12, "c")}
    tree = make_tree(tmp_path / "tree", **rows)
    terminal = tables(tree, size=(80, 24))
    terminal.press("Right", "Left", "v")
    terminal.wait(f"cedar_{FAMILY}.csv:2")
    terminal.press("Escape")
    write(terminal)
    assert [name for name, text in contents(tree).items() if b"gfx942" in text] == [BIRCH]


def test_a_suspect_series_is_dropped_after_its_preview(kdeck, tables, tmp_path):
    tree, expected = example(tmp_path), copy(EXAMPLES / "tables", tmp_path / "expected")
    kdeck("resolve", expected, "--drop", "alder:9", "--write")
    terminal = tables(tree, size=(160, 45))
    terminal.press("s")
    terminal.wait(r"▸alder .*2/6(.|\n)*ceiling(.|\n)*implies 1138 TFLOPS")
    terminal.press("x")
    terminal.wait("M = 2049-4096 will run aiter's default kernel")
    terminal.press("w")
    terminal.wait("✓ Wrote")
    assert contents(tree) == contents(expected)
    undo_write(terminal)
    assert contents(tree) == contents(EXAMPLES / "tables")


def test_conflict_markers_open_as_two_sides(tables, tmp_path):
    ours, theirs = row(2) + row(4, 9, "a"), row(4, 12, "b") + row(8)
    marked = f"{row(1)}<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> topic\n"
    tree = make_tree(tmp_path / "tree", alder=marked)
    terminal = tables(tree)
    terminal.wait(r"M=2 .*only ours(.|\n)*9.00 µs +12.0 µs +different(.|\n)*M=8 .*only theirs")
    terminal.press("Right")
    terminal.wait("markers .* theirs")
    restart(terminal, tree)
    write(terminal)
    assert (tree / ALDER).read_text() == HEADER + row(1) + theirs
    undo_write(terminal)
    terminal.wait("markers .* theirs")
    terminal.press("X")
    terminal.wait("markers .* –")
    terminal.press("A")
    terminal.wait("1 of 1 key decided")
    write(terminal)
    assert (tree / ALDER).read_text() == HEADER + row(1) + ours + row(8)


def test_a_malformed_family_is_refused_until_it_is_mended(tables, tmp_path):
    tree = make_tree(tmp_path / "tree", alder=row(1) + HEADER, birch=row(1))
    before = contents(tree)
    terminal = tables(tree, size=(80, 24))
    terminal.wait(r"refused(.|\n)*the header is repeated(.|\n)*line 3")
    terminal.press("a", "A", "Right", "w", "y", "?")
    terminal.wait("Help")
    terminal.press("Escape")
    assert contents(tree) == before
    (tree / ALDER).write_text(HEADER + row(1))
    terminal.wait(r"0 of 1 key decided(.|\n)*changed on disk")


def test_a_file_that_changed_underneath_is_not_overwritten(tables, tmp_path):
    tree = example(tmp_path)
    terminal = tables(tree)
    terminal.press("A", "p")
    terminal.wait("Resolve 9 duplicate keys")
    with (tree / ALDER).open("a") as file:
        file.write(row(7))
    edited = contents(tree)
    terminal.press("w")
    terminal.wait(r"9 of 9 keys(.|\n)*✗ .*changed on disk")
    assert contents(tree) == edited
    write(terminal)
    assert (tree / ALDER).read_text().endswith(row(7))


def test_the_empty_view_offers_a_path_and_a_copy_of_the_example(tui, tmp_path):
    shipped = contents(EXAMPLES)
    terminal = tui()
    terminal.press("4")
    terminal.wait("Try it on a copy")
    choose(terminal, "o", "nowhere")
    terminal.wait("✗ cannot read")
    terminal.press("e")
    terminal.wait(r"Conflicts\(9\)")
    terminal.press("A")
    write(terminal)
    assert contents(EXAMPLES) == shipped
    make_tree(tmp_path / "my tree", alder=row(1), birch=row(1))
    choose(terminal, "o", "'my tree'")
    terminal.wait(r"Conflicts\(1\)(.|\n)*Conflicts in my tree")


def test_a_checkout_opens_by_itself(tui, tmp_path):
    make_tree(tmp_path / "aiter/configs", alder=row(1), birch=row(1))
    tui().wait(r"\[1 Kernels\].*Conflicts\(1\)")


def test_a_clash_on_landing_opens_the_view(kdeck, shell, tmp_path):
    tree = make_tree(tmp_path / "tree", alder=row(1, 20, "a"))
    fresh = tmp_path / f"fresh_{FAMILY}.csv"
    fresh.write_text(HEADER + row(1, 10, "c"))
    terminal = shell()
    terminal.launch("export", fresh, "--into", tree, "--name", "cedar")
    terminal.wait(r"\[4 Conflicts\(1\)\](.|\n)*alder and cedar")
    terminal.press("A")
    write(terminal)
    terminal.press("q")
    assert terminal.status() == 0
    assert "0 duplicate keys left" in terminal.said()
    assert (tree / ALDER).read_text() == HEADER
    kdeck("check", tree)
