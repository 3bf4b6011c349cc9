"""Every variant compiles for each target whose requirements it meets."""

import re
import subprocess
from pathlib import Path

import pytest
from cases import COMPILED
from toolchains import BACKENDS, build_kernels, llvm_tool


def output_of(tool, *args):
    return subprocess.run(
        [llvm_tool(tool), *args], capture_output=True, text=True, check=True
    ).stdout


def check_amd_code(step):
    notes = output_of("llvm-readelf", "--notes", step["code"])
    assert set(re.findall(r"(?:vgpr_spill_count|private_segment_fixed_size):\s+(\d+)", notes)) == {
        "0"
    }
    if step["config"].startswith("vec") and step["entry"] != "place_pairs":
        assert "global_load_dwordx4" in output_of("llvm-objdump", "-d", step["code"])


def loop_bodies(code):
    """The instructions that each backward branch spans."""
    listing = output_of("llvm-objdump", "-d", "--symbolize-operands", code)
    for branch in re.finditer(r"s_c?branch\w* (L\d+)", listing):
        start = listing.index(f"<{branch[1]}>:")
        yield listing[start : branch.start()]


@pytest.mark.parametrize("arch", BACKENDS)
@pytest.mark.parametrize("family", COMPILED)
def test_variants_compile(kdeck, family, arch):
    steps = build_kernels(kdeck, arch, family, COMPILED[family])
    assert {step["config"] for step in steps} > {"check", "floor"}
    for step in steps:
        code = Path(step["code"]).read_bytes()
        assert code.startswith(b"\x7fELF") and step["entry"].encode() in code
        if arch.startswith("gfx"):
            check_amd_code(step)


@pytest.mark.parametrize("arch", ["gfx942", "gfx950"])
@pytest.mark.parametrize(
    ("family", "shape", "variant"),
    [
        ("gemm_bf16", "4096x6144x4096", "mfma"),
        ("gemm_a8w8", "4096x6144x4096,layout=shuffled", "mfma"),
        ("gemm_a8w8_blockscale", "4096x6144x4096", "mfma"),
        ("gemm_a8w8_blockscale", "16x6144x2048,layout=shuffled", "skinny"),
    ],
)
def test_amd_defaults_loop_over_matrix_instructions(kdeck, arch, family, shape, variant):
    step = build_kernels(kdeck, arch, family, [shape], variant)[0]
    check_amd_code(step)
    loops = loop_bodies(step["code"])
    assert any("v_mfma" in loop and "global_load_dwordx4" in loop for loop in loops)
