"""Shapes from aiter's files in the TUI, and the roofline."""

from tuned_tables import make_tree, row

QUICK = ["--device", "cpu", "--variant", "portable", "--candidates", 1]


def test_a_list_is_tuned_once_its_family_is_chosen(kdeck, tui):
    (kdeck.folder / "m_untuned_gemm.csv").write_text("M,N,K,bpreshuffle\n2,32,128,1\n2,8,8,1\n")
    terminal = tui()
    terminal.press("2", "f")
    terminal.enter("m_untuned_gemm.csv")
    terminal.wait("does not tell its family")
    terminal.enter("blockscale")
    terminal.wait("Skipped 1 of 2 rows")
    terminal.wait("gemm_a8w8_blockscale +M=2,N=32,K=128,layout=shuffled")


def test_a_conflicts_shape_runs_in_kernels(kdeck, tables):
    terminal = tables(make_tree(kdeck.folder / "t", alder=row(3, 8), birch=row(3, 9, "y")))
    terminal.wait("cpu simulated")
    terminal.press("r")
    terminal.wait("runs kdeck's kernel .* not the row's")
    terminal.wait(r"▸ *3 +64 +64 ")
    terminal.press("Enter")
    terminal.wait("192 of 192")


def test_results_meet_aiters_rows_and_open_with_their_config(kdeck, tables):
    kdeck("tune", "gemm_a8w8_blockscale", "3x64x64", *QUICK)
    terminal = tables(make_tree(kdeck.folder / "t", alder=row(3, 8)))
    terminal.wait("cpu simulated")
    terminal.press("3", "A")
    terminal.enter("all")
    terminal.wait("Side B")
    terminal.enter("results")
    terminal.wait("1 shared key")
    terminal.wait("cold graph medians")
    terminal.press("r")
    terminal.wait("runs this config of kdeck's")
    terminal.wait(r"▸.{0,2}portable")


def test_the_roofline_names_a_point_and_goes_to_it(kdeck, tui):
    kdeck("tune", "gemm_bf16", "1x32x64", "16x32x64", *QUICK)
    terminal = tui()
    terminal.press("R")
    terminal.wait("has been timed yet")
    terminal.press("Escape")
    terminal.mouse("silu_and_mul")
    terminal.enter("/gemm_bf16")
    terminal.wait("▸gemm_bf16")
    terminal.press("R")
    terminal.wait("simulated times")
    terminal.wait("╭ M=1,N=32,K=64 ")
    terminal.press("Right")
    terminal.wait("╭ M=16,N=32,K=64 ")
    terminal.press("Enter")
    terminal.wait(r"▸ *16 +32 +64 ")
    terminal.wait(r"▸.{0,2}portable")
