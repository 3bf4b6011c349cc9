from tuned_tables import ALDER, HEADER, commit, git, make_tree, row


def merge_branches(kdeck, tmp_path, ours, theirs, status):
    tree = make_tree(tmp_path / "t", alder=row(1) + row(8))
    (tree / ".gitattributes").write_text("*.csv merge=kdeck\n")
    commit(tree)
    git(tree, "config", "merge.kdeck.driver", f"'{kdeck.program}' merge-driver %O %A %B %P")
    git(tree, "checkout", "-q", "-b", "theirs")
    (tree / ALDER).write_text(theirs)
    commit(tree)
    git(tree, "checkout", "-q", "main")
    (tree / ALDER).write_text(ours)
    commit(tree)
    git(tree, "merge", "--no-edit", "theirs", status=status)
    return tree


def test_rows_added_on_both_branches_merge(kdeck, tmp_path):
    ours = HEADER + row(1) + row(8) + row(16)
    theirs = HEADER + row(1, 9) + row(2) + row(8) + row(32)
    tree = merge_branches(kdeck, tmp_path, ours, theirs, status=0)
    assert (tree / ALDER).read_text() == HEADER + row(1, 9) + row(2) + row(8) + row(16) + row(32)


def test_a_real_clash_is_left_for_resolve(kdeck, tmp_path):
    ours, theirs = HEADER + row(1, 9, "y") + row(8), HEADER + row(1, 8, "z") + row(8)
    tree = merge_branches(kdeck, tmp_path, ours, theirs, status=1)
    assert (tree / ALDER).read_text() == HEADER + row(1, 9, "y") + row(1, 8, "z") + row(8)
    kdeck("resolve", tree, "--write")
    assert (tree / ALDER).read_text() == theirs


def test_a_malformed_side_gets_gits_markers(kdeck, tmp_path):
    ours, theirs = HEADER + row(1) + row(8) + row(16), HEADER + row(1) + row(8) + "cut,short\n"
    text = (merge_branches(kdeck, tmp_path, ours, theirs, status=1) / ALDER).read_text()
    assert "<<<<<<<" in text and row(16) in text and "cut,short" in text


def merge_files(kdeck, name, base, ours, theirs):
    for file, text in {"O": base, "A": ours, "B": theirs}.items():
        (kdeck.folder / file).write_text(text)
    kdeck("merge-driver", "O", "A", "B", name)
    return (kdeck.folder / "A").read_text()


def test_a_column_added_on_one_side_reaches_the_others_rows(kdeck):
    def old(text):
        return text.replace("gfx,", "").replace("gfx942,", "")

    base = HEADER + row(1)
    assert merge_files(kdeck, ALDER, old(base), old(base + row(2)), base) == base + row(2)


def test_untuned_lists_merge_by_whole_rows(kdeck):
    base = "M,N,K\n1, 2, 3\n"
    merged = merge_files(kdeck, "oak_untuned_gemm.csv", base, base + "4,5,6\n", base + "4,5,7")
    assert merged == base + "4,5,6\n4,5,7\n"
