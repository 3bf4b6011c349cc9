"""Working on a kernel of one's own: saving it, its mistakes, the editor, copies and the source."""

import pytest
from conftest import ROOT

EXAMPLES = ROOT / "configs/examples/kernels"
EXAMPLE = (EXAMPLES / "my_silu.hip").read_text()
TIMED = r"(.|\n)*\d% of floor"


def line_of(words):
    return EXAMPLE[: EXAMPLE.index(words)].count("\n") + 1


def save_by_rename(path, text):
    draft = path.with_suffix(".new")
    draft.write_text(text)
    draft.replace(path)


@pytest.fixture
def mine(kdeck):
    path = kdeck.folder / "my kernels/mine.hip"
    path.parent.mkdir()
    path.write_text(EXAMPLE)
    return path


def test_each_save_runs_and_each_mistake_has_its_line(tui, mine):
    terminal = tui("--kernel", mine, size=(80, 24))
    terminal.wait("▸mine:")
    header = mine.with_name("one.h")
    header.write_text("#define ONE 1.0f\n")
    with_header = EXAMPLE.replace("<stdint.h>", '"one.h"').replace("1.0f", "ONE")
    with_header = with_header.replace("int64_t", "long long").replace("= 256, 64,", "= 64,")
    save_by_rename(mine, with_header)
    terminal.wait(r"● Live · mine:BLOCK=64" + TIMED)
    header.write_text("#define ONE 2.0f\n")
    terminal.wait("✗ wrong")
    header.write_text("\n\nnot code;\n")
    terminal.wait(r"compile_error(.|\n)*│ one.h:3")
    mine.write_text(EXAMPLE.replace("param PAIRS =", "param PAIRS"))
    terminal.wait(rf"✗ mine.hip:{line_of('param PAIRS')}: expected param")
    mine.unlink()
    terminal.wait(r"No\s(.|\n)*such")
    mine.write_text(EXAMPLE)
    terminal.wait(r"● Live · mine:" + TIMED)


def test_the_editor_opens_at_the_error_and_gives_the_screen_back(kdeck, tui, mine):
    mine.write_text(EXAMPLE.replace("return g", "retrun g"))
    editor = kdeck.folder / "editor"
    editor.write_text(
        'trap "echo interrupted" INT; echo "editing $1 of ${2##*/}"\n'
        'until read -r word; do :; done; sed -i "s/retrun/$word/" "$2"\n'
    )
    terminal = tui("--kernel", mine, env={"VISUAL": "", "EDITOR": f"exec sh {editor}"})
    terminal.press("Enter")
    terminal.wait("compile_error")
    terminal.press("E")
    terminal.wait(rf"editing \+{line_of('return g')} of mine.hip")
    terminal.press("C-c")
    terminal.wait("interrupted")
    terminal.enter("return")
    terminal.wait(r"\[1 Kernels\](.|\n)*● Live · mine:.*save 1 ╮" + TIMED)
    mine.write_text(EXAMPLE + "// again\n")
    terminal.wait(r"save 2, was [1-9]")
    terminal.press("q")
    assert terminal.status() == 0


def test_a_missing_editor_is_reported(tui, mine):
    terminal = tui("--kernel", mine, env={"VISUAL": "no-such-editor 2>/dev/null"})
    terminal.press("E")
    terminal.wait("The editor failed")


def test_a_variant_is_read_copied_out_and_edited(kdeck, tui):
    terminal = tui(size=(80, 24))
    terminal.press("s")
    terminal.wait(r"Source · vec:(.|\n)*2 +#define ")
    terminal.press("a")
    terminal.wait(r"Disassembly · cpu(.|\n)*(\d lines|install)")
    terminal.press("y")
    terminal.enter("")
    terminal.wait("Wrote ")
    terminal.press("C-l")
    terminal.wait(r"\[1 Kernels\](.|\n)*● Live · my_vec:" + TIMED)
    copy = kdeck.folder / "my_vec.hip"
    edited = copy.read_text() + "#error my own line\n"
    copy.write_text(edited)
    terminal.wait(rf"my_vec.hip:{len(edited.splitlines())}")
    terminal.press("c", "C-u")
    terminal.enter("vec")
    terminal.press("y")
    terminal.enter("")
    terminal.wait("cannot create")
    assert copy.read_text() == edited


def test_a_saved_family_takes_its_kernel_along(kdeck, tui, shell):
    family = kdeck.folder / "softmax.c"
    text = (EXAMPLES / "softmax.c").read_text()
    family.write_text(text)
    terminal = shell()
    terminal.launch(
        "--device", "cpu", "--family", family, "--kernel", EXAMPLES / "softmax_rows.hip"
    )
    terminal.wait(r"▸softmax(.|\n)* n new shape .*q quit")
    terminal.press("n")
    terminal.enter("3x70")
    terminal.wait("▸softmax_rows")
    family.write_text(text + "not code;\n")
    terminal.wait(rf"softmax.c:{len(text.splitlines()) + 1}")
    family.write_text(text + "/* mended */\n")
    terminal.wait(r"● Live · softmax_rows(.|\n)*210 of 210")
