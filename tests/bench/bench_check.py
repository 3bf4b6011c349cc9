"""Times `kdeck check` against pandas, as whole processes, and at ten times the rows.

python3 tests/bench/bench_check.py AITER_CONFIGS_FOLDER [--runs N]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
KDECK = Path(os.environ.get("KDECK_BUILD", HERE.parent.parent / "build")) / "kdeck"


def measure(command):
    """Seconds and peak MiB of one run."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def grow(tree, target, factor):
    """Repeats each row under new keys, by moving one dimension of its shape."""
    shutil.copytree(tree, target, copy_function=shutil.copyfile)
    for path in target.rglob("*tuned*.csv"):
        if "untuned" in path.name:
            continue
        header, *rows = path.read_text().splitlines()
        names = header.split(",")
        column = names.index(next(n for n in ("V", "K", "k", "model_dim") if n in names))
        with path.open("a") as file:
            file.write("\n")
            for step in range(1, factor):
                for cells in (row.split(",") for row in rows if row):
                    cells[column] = str(int(cells[column]) + step)
                    file.write(",".join(cells) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch) / "large"
        grow(arguments.tree, large, 10)
        commands = {
            "kdeck": [KDECK, "check", arguments.tree],
            "pandas": [sys.executable, HERE / "check_pandas.py", arguments.tree],
            "kdeck, 10x rows": [KDECK, "check", large],
        }
        samples = {name: [] for name in commands}
        for _ in range(arguments.runs):
            for name, command in commands.items():
                samples[name].append(measure(command))
    medians = {
        name: [statistics.median(values) for values in zip(*runs, strict=True)]
        for name, runs in samples.items()
    }
    own_seconds, own_mib = medians["kdeck"]
    for name, (seconds, mib) in medians.items():
        print(
            f"{name:16} {1000 * seconds:7.1f} ms ({seconds / own_seconds:4.1f}x)"
            f" {mib:7.1f} MiB ({mib / own_mib:4.1f}x)"
        )


if __name__ == "__main__":
    main()
