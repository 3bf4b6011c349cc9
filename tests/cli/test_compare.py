import pytest
from tuned_tables import ALDER, EXAMPLES, HEADER, commit, make_tree, row

COUNTS = ("shared", "only_a", "only_b", "kernel_changes", "ranked")


def counts(report):
    return [report[name] for name in COUNTS]


def test_models_join_by_key_and_distrusted_times_are_not_ranked(kdeck, tmp_path):
    tree = make_tree(
        tmp_path / "t",
        alder=row(1, 8) + row(2, 16) + row(4, 0) + row(8),
        birch=row(1, 4, "y") + row(2, 2) + row(4, 5) + row(1, n=128) + row(2, n=128),
    )
    report = kdeck.json("compare", "alder", "birch", "--in", tree)
    assert counts(report) == [3, 1, 2, 1, 2]
    assert report["geomean"] == pytest.approx(4)
    assert [key["speedup"] for key in report["series"][0]["keys"]] == [2, 8, None, None]
    assert "B is 4.000x as fast" in kdeck("compare", "alder", "birch", cwd=tree).stdout
    assert "alder, birch" in kdeck("compare", "alder", "oak", cwd=tree, status=2).stderr


def test_revisions(kdeck, tmp_path):
    tree = make_tree(tmp_path / "t", alder=row(1, 8), birch=row(2))
    commit(tree)
    (tree / ALDER).write_text(HEADER + row(1, 4, "y"))
    assert counts(kdeck.json("compare", "HEAD", ".", cwd=tree)) == [2, 0, 0, 1, 2]
    assert kdeck.json("compare", "main:alder", "alder", cwd=tree)["geomean"] == pytest.approx(2)
    assert kdeck.json("compare", f"{tree / ALDER}:HEAD", tree / ALDER)["geomean"] == pytest.approx(
        2
    )


def test_gpus_join_across_their_fp8_encodings(kdeck, tmp_path):
    table = tmp_path / "a8w8_tuned_gemm.csv"
    table.write_text(
        "cu_num,M,N,K,q_dtype_w,us,kernelName\n"
        "304,1,64,64,torch.float8_e4m3fnuz,9,x\n256,1,64,64,torch.float8_e4m3fn,3,x\n"
    )
    report = kdeck.json("compare", "gfx942/304", "gfx950", "--in", table)
    assert report["across_gpus"] and report["geomean"] == pytest.approx(3)


def test_kdecks_times_are_never_ranked_against_aiters(kdeck, tmp_path):
    header = "gfx,cu_num,M,N,K,libtype,kernelName,us,tflops,bw,errRatio\n"
    for folder, us in [("old", 6), ("new", 3)]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "kdeck_a8w8_blockscale_tuned.csv").write_text(
            f'{header}gfx942,80,16,1536,7168,kdeck,"skinny:n=32,split=4",{us},1,1,0\n'
        )
    assert kdeck.json("compare", "old", "new")["geomean"] == pytest.approx(2)
    mixed = kdeck.json("compare", EXAMPLES / "tables", "new")
    assert (mixed["shared"], mixed["geomean"], mixed["methods_differ"]) == (1, None, True)


def test_the_matrix_counts_shared_shapes(kdeck):
    assert kdeck.json("compare", "--matrix", EXAMPLES / "tables") == {
        "models": ["alder", "birch", "base"],
        "shared": [[2, 2, 0], [2, 3, 0], [0, 0, 2]],
    }


def test_a_table_without_cu_num_leaves_its_side_one_gpu(kdeck, tmp_path):
    ours = make_tree(tmp_path / "a", alder=row(1, gpu="gfx942,80"))
    theirs = make_tree(tmp_path / "b", alder=row(1, gpu="gfx950,256"))
    (theirs / "model_configs/m_batched_gemm_a8w8_blockscale_mxscale_tuned.csv").write_text(
        "gfx,b,m,n,k,us,kernelName\ngfx950,2,1,64,64,5,x\n"
    )
    assert kdeck.json("compare", ours, theirs)["shared"] == 1
