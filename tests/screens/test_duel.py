"""Duels: who meets whom, the verdict, and the curve."""

import pytest

from screens.test_views import FAULTY, TIME, run_config, type_shape

VERDICT = r"([A-F]) is ([\d.]+)x as fast as ([A-F]) +95% interval ([\d.]+) to ([\d.]+)"

# Right, and far slower than any variant unless it is tuned.
DAWDLER = """
// kdeck: family silu_and_mul
// kdeck: param TURNS = 20000, 0
// kdeck: define GATE = 0
// kdeck: define F16 = 0
// kdeck: launch dawdler<<<ceil_div(T * d, 64), 64>>>(y, x, d, T * d)
#include "kernels/activation/gates.hip"
KERNEL(64) void dawdler(u16 *y, u16 *x, i64 width, i64 count)
{
    i64 at = (i64)block_id() * 64 + thread_id();
    u16 *g = x + at + at / width * width;
    for (int turn = 0; at < count && turn <= TURNS; turn++)
        *(volatile u16 *)&y[at] = turn < TURNS ? 0 : gated_element(g[0], g[width]);
}
"""


@pytest.fixture
def dawdler(kdeck):
    path = kdeck.folder / "dawdler.hip"
    path.write_text(DAWDLER)
    return path


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
def test_an_own_kernel_meets_kdecks_best(tui, dawdler, size):
    terminal = tui("--kernel", dawdler, size=size)
    type_shape(terminal, "2x64")
    terminal.press("d")
    winner, gain, loser, low, high = terminal.wait(VERDICT).groups()
    assert (winner, loser) == ("A", "B") and float(low) <= float(gain) <= float(high)
    terminal.wait(r"A vec:.*✓ verified.*% of floor +energy –\s.*\n.*\dx \(")
    terminal.wait(r"B dawdler:TURNS=20000 .*✓ verified.*\n.*baseline")
    terminal.wait("no power reading")
    terminal.press("b")
    terminal.wait(r"A vec:.*\n.*baseline(.|\n)*0\.\d+x \(")
    terminal.press("q", "6")
    terminal.wait(r"dawdler:(TURNS=)?20000 .*✓ ok")


def test_a_config_does_not_differ_from_itself(tui):
    terminal = tui()
    type_shape(terminal, "2x64")
    terminal.press("Space")
    terminal.wait(r"\[A\] vec")
    terminal.press("d")
    terminal.wait(r"No difference between A and B(.|\n)*A (vec:\S+)(.|\n)*B \2")


def test_three_marks_duel_and_a_wrong_side_gets_no_time(tui):
    terminal = tui("--kernel", FAULTY)
    type_shape(terminal, "2x64")
    run_config(terminal, "faulty:FAULT=1")
    terminal.press("Space", "Down", "Space", "Down", "Space", "d")
    terminal.wait(r"A faulty:FAULT=1 +│\n.*✗ wrong: 1 of 128")
    terminal.wait(r"([BC] is .* as [BC]|between B and C) +95%")
    terminal.press("q", "u")
    terminal.wait_gone(r"\[A\]")


def test_the_curve_takes_each_shapes_tuned_config(kdeck, tui, dawdler):
    terminal = tui("--kernel", dawdler)
    type_shape(terminal, "2x64")
    terminal.press("d")
    terminal.wait(VERDICT)
    kdeck("tune", "silu_and_mul", "4x64", "--device", "cpu", "--kernel", dawdler)
    terminal.press("Down")
    terminal.wait(r"· T=4,d=64 (.|\n)*B ★ dawdler:TURNS=0 ")
    terminal.press("a")
    terminal.wait(r"· T=16,d=64 .* stopped (.|\n)*B dawdler:TURNS=20000 ")
    for tokens in [1, 2, 4, 16]:
        terminal.wait(rf"T={tokens},d=64 +{TIME} +{TIME} ")
    terminal.wait(r"Speed-up over B, by T(.|\n)* 1 +2 +4 +16 │")
