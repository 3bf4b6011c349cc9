"""The Compare view: the matrix, and each kind of side."""

from tuned_tables import ALDER, FAMILY, HEADER, commit, example, make_tree, row


def open_compare(tables, tree, **options):
    terminal = tables(tree, **options)
    terminal.press("3")
    terminal.wait("Shapes that models share")
    return terminal


def test_from_the_matrix_to_a_plot(tables, tmp_path):
    alder = row(1, 20, "a") + row(2, 80) + row(4, n=32)
    tree = make_tree(tmp_path / "tree", alder=alder, birch=row(1, 10, "b") + row(2, 10) + row(8))
    terminal = open_compare(tables, tree, size=(80, 24))
    terminal.wait(r"1 alder +2▸ +1 (.|\n)*alder and birch share 1 shape")
    terminal.press("Enter")
    terminal.wait("2 shared keys, 1 with another kernel; 1 only in A, 1 only in B")
    terminal.wait(r"B is 4.000x(.|\n)*µs against M(.|\n)*1 +20.0 +10.0 +2.00x +new(.|\n)*◆")
    terminal.press("t", "s")
    terminal.wait(r"A: birch +B: alder(.|\n)*B is 0.250x(.|\n)*TFLOPS against M")
    terminal.press("f", "f", "f", "f")
    terminal.wait(r"only in B\].*\n.*\n.*N=32 (.|\n)*A: no row")
    terminal.press("M")
    terminal.wait("Shapes that models share")


def test_gpus_and_files_are_picked_from_a_list(kdeck, tables, tmp_path):
    tree = example(tmp_path)
    terminal = open_compare(tables, tree)
    for a, b in [("gfx942/80", "gfx950/256"), (ALDER, f"{FAMILY}.csv")]:
        sides = [tree / side if side.endswith(".csv") else side for side in (a, b)]
        expected = kdeck.json("compare", *sides, "--in", tree)
        terminal.press("a")
        terminal.enter(a.removeprefix("model_configs/"))
        if a == ALDER:  # the first time, side B is asked for by itself
            terminal.press("b")
        terminal.enter(b)
        terminal.wait(rf"{expected['shared']} shared key.*; {expected['only_a']} only in A")


def test_a_revision_against_the_files_as_they_change(tables, tmp_path):
    tree = make_tree(tmp_path / "tree", alder=row(1, 20))
    commit(tree)
    terminal = open_compare(tables, tree)
    terminal.press("a")
    terminal.enter("HEAD")
    terminal.enter("open tables")
    terminal.wait("B is 1.000x")
    (tree / ALDER).write_text(HEADER + row(1, 5, "new"))
    terminal.wait("B is 4.000x")
    terminal.press("A", "C-u")
    terminal.enter("nothing:alder")
    terminal.wait(r"A: HEAD(.|\n)*✗ nothing is no file, GPU, model")


def test_a_model_against_its_variant(tables, tmp_path):
    tree = make_tree(tmp_path / "tree", alder=row(1, 20), alder_fp4=row(1, 10) + row(2))
    terminal = open_compare(tables, tree)
    terminal.press("Enter")
    terminal.wait(r"1 shared key,.* 1 only in B(.|\n)*B is 2.000x")


def test_own_results_need_no_tree(kdeck, tui):
    terminal = tui()
    terminal.press("3", "A")
    terminal.enter("results")
    terminal.enter("results")
    terminal.wait("✗ .*tune")
    kdeck("tune", "silu_and_mul", "2x64", "--device", "cpu")
    kdeck("export", "-o", "before")
    terminal.press("A", "C-u")
    terminal.enter("before")
    terminal.wait(r"A: before +B: results(.|\n)*1 shared key, 0 with another kernel")
