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
