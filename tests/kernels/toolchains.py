"""Compiles kernels for GPUs that this machine need not have."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import BUILD

HELPERS = BUILD / "lib/kdeck"
CLANG = shutil.which(os.environ.get("KDECK_CLANG", "clang-22"))
# hiprtc from before ROCm 7 does not know gfx950.
BACKENDS = {"gfx90a": "hip", "gfx942": "hip", "gfx950": "none", "sm_90a": "cuda"}


def require(found, what):
    if not found:
        stop = pytest.fail if os.environ.get("KDECK_REQUIRE_COMPILERS") else pytest.skip
        stop(f"needs {what}")


def llvm_tool(name):
    require(CLANG, "clang (KDECK_CLANG)")
    return Path(CLANG).resolve().parent / name


def compile_with_clang(step, arch, path):
    flags = "-x hip --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -O3 -Werror"
    subprocess.run(
        [CLANG, *flags.split(), f"--offload-arch={arch}", "-", "-o", path],
        input=step["text"].encode(),
        check=True,
    )
    return path


def build_kernels(kdeck, arch, family, shapes, variant="all"):
    """The launches of each variant's default config, each with the path of its "code"."""
    backend = BACKENDS[arch]
    if backend == "none":
        require(CLANG, "clang (KDECK_CLANG)")
    else:
        require((HELPERS / f"kdeck-{backend}-compiler").exists(), f"a build with the {backend} SDK")
    done = subprocess.run(
        [HELPERS / "build_kernels", backend, arch, family, variant, *shapes],
        env=kdeck.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    steps = [json.loads(line) for line in done.stdout.splitlines()]
    if backend == "none":
        steps = list({step["text"]: step for step in steps}.values())
        paths = [kdeck.folder / f"{number}.co" for number in range(len(steps))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_with_clang, steps, [arch] * len(steps), paths))
        steps = [step | {"code": path} for step, path in zip(steps, paths, strict=True)]
    return steps
