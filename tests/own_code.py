"""What the tests of users' own code share."""

import shutil

from conftest import ROOT
from kernels.toolchains import HELPERS, require

EXAMPLES = ROOT / "configs/examples/kernels"
KERNELS = ROOT / "tests/kernels"
SOFTMAX = ["--family", EXAMPLES / "softmax.c", "--kernel", EXAMPLES / "softmax_rows.hip"]


def need_backend(arch):
    name = "hip" if arch.startswith("gfx") else "cuda"
    require((HELPERS / f"kdeck-{name}-compiler").exists(), f"a build with the {name} SDK")


def find_nvcc():
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    require(nvcc, "nvcc")
    return nvcc


def edited(source, destination, *changes):
    """Writes a copy with each (old, new) change made."""
    text = source.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    destination.write_text(text)
    return destination


def line_of(path, words):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if words in line)
