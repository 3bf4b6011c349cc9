"""Python in the TUI: a user's file that is saved, and peers that are tuned and duelled."""

import pytest
from python_variants import host_python, needs

from screens.test_own_files import TIMED
from screens.test_views import TIME, type_shape

pytestmark = needs("torch")

MINE = """# kdeck: family silu_and_mul
# kdeck: call gated
from gate import gate


def gated(x, d):
    return gate(x[:, :d]) * x[:, d:]
"""
GATE = "from torch.nn.functional import silu as gate\n"


@pytest.fixture(autouse=True)
def python_for_the_worker(kdeck):
    kdeck.env["KDECK_PYTHON"] = host_python(kdeck.folder)


def test_a_python_file_follows_its_modules_and_meets_a_tuned_peer(kdeck, tui):
    mine, gate = kdeck.folder / "mine.py", kdeck.folder / "gate.py"
    mine.write_text(MINE)
    gate.write_text(GATE)
    terminal = tui("--python", mine)
    type_shape(terminal, "2x64")
    gate.write_text(GATE.replace("silu", "relu"))
    terminal.wait("▸mine +✗ wrong")
    gate.write_text("def gate(x):\n    return 1 / 0\n")
    terminal.wait("│ .*gate.py:2: ZeroDivisionError")
    gate.write_text(GATE)
    terminal.wait("● Live · mine" + TIMED)

    terminal.press("t")
    terminal.wait("1 of 1 tuned")
    terminal.press("1", "Tab", "Tab", "/")
    terminal.enter("peer eager")
    terminal.press("t")
    terminal.wait(rf"peer eager .*✓ done(.|\n)*Peers, tuned.*\n│ eager +{TIME} µs +★ is ≈")
    terminal.press("Up", "d")
    terminal.wait(r"▸ Duel(.|\n)*A eager .*✓ verified(.|\n)*B .*✓ verified")
