"""The CPU time that a step of scrolling costs in Conflicts, Suspects and Compare, and at ten times
the rows.

python3 tests/bench/bench_scroll.py AITER_CONFIGS_FOLDER [--keys N]
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench_check import grow
from conftest import Kdeck
from screens.terminal import Terminal

KEY_INTERVAL_S = 0.03  # longer than a frame, so that each key is drawn


def add_clashes(tree):
    """Gives every bf16 model a twin, whose keys all clash with its own."""
    for path in list(tree.glob("model_configs/*bf16_tuned_gemm.csv")):
        shutil.copyfile(path, path.with_name(f"twin_{path.name}"))


def main_thread_ms(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e6


def scroll(terminal, keys):
    """Milliseconds for each key, and the length of the list."""
    length = terminal.wait(r" 1/(\d+) ╯")[1]
    start = main_thread_ms(terminal.pid())
    for _ in range(keys):
        terminal.press("Down")
        time.sleep(KEY_INTERVAL_S)
    terminal.wait(f" {keys + 1}/{length} ╯")
    return f"{(main_thread_ms(terminal.pid()) - start) / keys:5.2f} ms in {length:>5}"


def measure(folder, tree, keys):
    terminal = Terminal(Kdeck(folder, folder), 160, 45, {})
    try:
        terminal.launch("--device", "cpu", tree)
        conflicts = scroll(terminal, keys)
        terminal.press("s")
        suspects = scroll(terminal, keys)
        terminal.press("3", "A")
        terminal.enter("gfx942/304")
        terminal.wait("Side B")
        terminal.press("Escape", "B")
        terminal.enter("gfx950")
        terminal.wait("shared keys")
        return conflicts, suspects, scroll(terminal, keys)
    finally:
        terminal.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--keys", type=int, default=60)
    arguments = parser.parse_args()
    print(f"{'rows':5}", *(f"{view:>17}" for view in ("Conflicts", "Suspects", "Compare")))
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch) / "tree"
            grow(arguments.tree, tree, factor)
            add_clashes(tree)
            print(f"{factor:3}x ", *measure(Path(scratch), tree, arguments.keys))


if __name__ == "__main__":
    main()
