"""What holds in every view: the terminal, keys, the mouse, themes and sizes."""

import os
import random
import re
import signal
from pathlib import Path

import pytest

COLOUR = re.compile(r"\033\[(\d+;)*(3[0-8]|4[0-8])[;m]")


def test_without_a_terminal_it_says_so(kdeck):
    assert "needs a terminal" in kdeck(status=2).stderr


def test_a_mistyped_command_is_not_taken_for_a_path(kdeck):
    assert '"tuen" is neither a command nor a file' in kdeck("tuen", status=2).stderr


def test_what_stops_the_start_is_named_after_the_terminal_is_restored(kdeck, shell):
    (kdeck.folder / "bad.db").write_text("not a database, but long enough to be taken for one")
    terminal = shell()
    for args, cause in [
        (["--device", "hip:99"], "hip:99"),
        (["--db", "bad.db"], "bad.db"),
        (["--theme", "neon"], "the themes are colour-blind, dark, light, monochrome"),
    ]:
        terminal.launch(*args)
        terminal.until(lambda cause=cause: cause in terminal.said(), cause)
        assert terminal.status() == 2


def test_a_terminal_that_cannot_draw_is_refused(shell):
    terminal = shell(env={"TERM": "dumb"})
    terminal.launch()
    terminal.until(lambda: 'type "dumb"' in terminal.said(), "the refusal")
    assert terminal.status() == 2


def children(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for thread in threads for child in thread.read_text().split()]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_every_exit_restores_the_terminal_and_ends_the_workers(tui, ending):
    terminal = tui()
    terminal.press("Enter")
    terminal.wait("● Live")
    workers = children(terminal.pid())
    assert workers
    if isinstance(ending, str):
        terminal.press(ending)
        assert terminal.status() == 0
    else:
        os.kill(terminal.pid(), ending)
        assert terminal.status() == 128 + ending
    terminal.until(lambda: not any(map(is_alive, workers)), "the workers to end")


def test_a_dropped_connection_ends_it(tui):
    terminal = tui()
    pid = terminal.pid()
    terminal.tmux("respawn-pane", "-k", "bash --norc")
    terminal.until(lambda: not is_alive(pid), "kdeck to end")


def test_it_suspends_and_comes_back_at_the_new_size(tui):
    terminal = tui()
    terminal.press("C-z")
    assert terminal.status() == 128 + signal.SIGTSTP
    terminal.resize(90, 26)
    terminal.enter("fg")
    terminal.wait(r"\A.*Kernels.*\n.{89}╮\n(.*\n){23} Enter run")
    terminal.press("2")
    terminal.wait(r"\[2 Tune\]")


def test_it_sleeps_while_nothing_happens(tui):
    terminal = tui()
    status = Path(f"/proc/{terminal.pid()}/status")
    wakeups = []

    def has_settled():
        wakeups.append(re.search(r"^voluntary_ctxt_switches.*", status.read_text(), re.M)[0])
        return len(wakeups) > 55 and len(set(wakeups[-55:])) == 1

    terminal.until(has_settled, "a second without a wake-up")


def test_help_and_palette_list_the_views_own_actions(tui):
    terminal = tui()
    terminal.press("2", "?")
    terminal.wait(r"x +Leave this shape out")
    terminal.press("/")
    terminal.enter("suspend")
    terminal.wait_gone("Leave this shape out")
    terminal.wait(r"C-z +Suspend")
    terminal.press("Escape", ":")
    terminal.enter("export")
    terminal.wait("The folder for the tuned tables")


def test_filter_sort_and_mouse(tui):
    terminal = tui()
    terminal.press("/")
    terminal.enter("TANH")
    terminal.wait("▸gelu_tanh_and_mul")
    assert "silu_and_mul" not in terminal.screen()
    terminal.press("Escape")
    terminal.wait("silu_and_mul")
    terminal.mouse(r"T +d ", times=2)
    terminal.wait(r"\[Shapes.*\n.* T▼.*\n.* 144 ")
    terminal.mouse("readonly:")
    terminal.wait(r"\[Variants\](.|\n)*▸readonly")
    terminal.mouse("readonly:", button=64)
    terminal.wait("▸vec")
    terminal.mouse("readonly:", times=2)
    terminal.wait("● Live · readonly")
    terminal.mouse("Esc stop")
    terminal.wait("Last run")
    terminal.mouse("6 Runs")
    terminal.wait(r"\[6 Runs\]")


def test_a_theme_is_previewed_and_remembered(kdeck, tui):
    dark, light = "48;5;234m", "48;5;231m"
    terminal = tui()
    terminal.press("C", "Down")
    terminal.until(lambda: light in terminal.screen("-e"), "the preview")
    terminal.press("Escape")
    terminal.until(lambda: dark in terminal.screen("-e"), "the theme from before")
    terminal.press("C")
    terminal.enter("light")
    terminal.press("q")
    assert terminal.status() == 0
    assert light in tui().screen("-e")


def test_a_broken_theme_is_explained(kdeck, tui):
    themes = kdeck.folder / "config/kdeck/themes"
    themes.mkdir(parents=True)
    (themes / "mine.ini").write_text("[theme]\ngood = bold gren\n")
    terminal = tui()
    terminal.press("C")
    terminal.enter("mine")
    terminal.wait(r'good: "gren"')


def test_no_colour_and_no_unicode(tui):
    assert COLOUR.search(tui(env={"TERM": "screen"}).screen("-e"))
    terminal = tui(size=(80, 24), env={"NO_COLOR": "1", "LC_ALL": "C"})
    terminal.press("Enter")
    terminal.wait(r"\+ .*within tolerance")
    screen = terminal.screen("-e")
    assert screen.isascii() and not COLOUR.search(screen)
    assert screen.count("?") == 1, "only the help key"


@pytest.mark.parametrize("seed", [1, 2])
def test_random_keys_clicks_and_sizes(kdeck, tui, seed):
    rng = random.Random(seed)
    keys = [*"126126jjkklhgG<>I/?+-=aitrnmcvxoHCR9é", "\r", "\r", "\r", "\t", "\033[Z", "\x7f"]
    keys += ["\033[6~", "\033OA", "\033OB"]
    terminal = tui()
    for _ in range(15):
        width, height = rng.choice([(80, 24), (160, 45), (60, 18), (1, 1)])
        terminal.resize(width + rng.randrange(9), height + rng.randrange(5))
        for _ in range(3):
            # Above the key bar at any size, since that holds "q quit".
            click = f"\033[M{rng.choice(' `a')}{rng.randint(33, 122):c}{rng.randint(33, 49):c}"
            terminal.type("".join(rng.choices(keys, k=8)) + click)
        terminal.press("Escape")
    terminal.resize(100, 30)
    terminal.until(lambda: terminal.press("Escape") or "q quit" in terminal.screen(), "a tab")
    terminal.press("C-c")
    assert terminal.status() == 0
