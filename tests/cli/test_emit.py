"""Emitted source builds with the vendors' compilers, and on the CPU gives the verified result."""

import shlex
import shutil
import subprocess

import pytest
from bench import emit_check
from conftest import ROOT, Kdeck
from kernels.toolchains import CLANG, HELPERS, require
from own_code import EXAMPLES, KERNELS, SOFTMAX, edited, find_nvcc, need_backend

BARE = ["--kernel", KERNELS / "bare.hip"]
# For each: its family, the options that it needs, and what to tune on which shapes.
TUNED = {
    "built_in_and_own": ("silu_and_mul", BARE, {"bare": ["3x200", "9x50"], "scalar": ["2x9"]}),
    "own_family": ("softmax", SOFTMAX, {"softmax_rows": ["2x70", "3x300,dtype=f16"]}),
}
GEMMS = {"40x40x512,bias=yes": "splitk", "3x20x50": "portable", "5x64x1024": "skinny:splits=2"}


def plant_gemms(kdeck, arch, configs):
    need_backend(arch)
    for shape, config in configs.items():
        plant = [HELPERS / "plant_winner", arch, "gemm_a8w8", shape, config]
        subprocess.run(plant, env=kdeck.env, check=True)


@pytest.fixture(scope="module")
def emitted(request, tmp_path_factory, compile_cache):
    kdeck = Kdeck(tmp_path_factory.mktemp("emit"), compile_cache)
    family, options, tunings = TUNED.get(request.param, ("gemm_a8w8", [], {}))
    for variant, shapes in tunings.items():
        kdeck("tune", family, *shapes, "--device", "cpu", "--variant", variant, *options)
    if not tunings:
        plant_gemms(kdeck, "gfx942", GEMMS)
    summary = kdeck.json("emit", family, "-o", ".", *options)
    assert len(summary["shapes"]) == (sum(map(len, tunings.values())) or len(GEMMS))
    family_file = options[1] if "--family" in options else None
    emit_check.write_cases(kdeck.program, summary, kdeck.folder, family_file, kdeck.env)
    return kdeck.folder, summary


every_case = pytest.mark.parametrize("emitted", [*TUNED, "gemm"], indirect=True)


def build(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def printed_command(summary, compiler):
    return next(shlex.split(line)[1:] for line in summary["build"] if line.startswith(compiler))


@every_case
def test_it_builds_with_nvcc_unless_planned_for_amd(emitted):
    folder, summary = emitted
    if summary["family"] == "gemm_a8w8":
        assert [line.split()[0] for line in summary["build"]] == ["hipcc"]
    else:
        build(folder, find_nvcc(), *printed_command(summary, "nvcc"))


@every_case
def test_it_builds_with_the_clang_that_hipcc_calls(emitted):
    folder, summary = emitted
    require(CLANG, "clang (KDECK_CLANG)")
    # Debian's HIP headers expect this macro, which clang has since dropped.
    options = ["-x", "hip", "-nogpulib", "--rocm-path=/usr", "-D__AMDGCN_WAVEFRONT_SIZE=64", "-S"]
    for side in ("--cuda-device-only", "--cuda-host-only"):
        build(folder, CLANG, *options, side, *printed_command(summary, "hipcc"))


@pytest.mark.skipif(not shutil.which("hipcc"), reason="needs hipcc")
@every_case
def test_it_builds_with_hipcc(emitted):
    folder, summary = emitted
    if summary["family"] == "gemm_a8w8":
        pytest.skip("FP8 needs gfx942, which an older hipcc does not know")
    build(
        folder,
        "hipcc",
        *(word.replace("gfx942", "gfx90a") for word in printed_command(summary, "hipcc")),
    )


@every_case
def test_its_header_is_c(emitted):
    folder, summary = emitted
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    build(folder, "cc", *strict, "-x", "c", summary["function"] + ".h")


@every_case
def test_it_gives_the_verified_result_on_the_cpu(emitted):
    folder, summary = emitted
    # Emit leaves out the CPU's prelude, so it could not take C's linkage from its kernels.
    prelude = "kernels/common/target_cpu.hip"
    (folder / prelude).parent.mkdir(parents=True)
    edited(ROOT / prelude, folder / prelude, ('(threads) extern "C"', "(threads)"))
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True)
    grid = ROOT / "tuner/worker/device/simt_grid.c"
    build(folder, "cc", "-O2", "-c", grid, "-I", ROOT, *glib.split())
    options = ["-std=c++17", "-w", "-DKDECK_CPU", "-DLANES=64", "-fno-strict-aliasing"]
    options += ["-I.", "-I", KERNELS / "cpu", "-I", ROOT, "-o", "emit_check", "simt_grid.o"]
    sources = ["-x", "c++", summary["function"] + ".hip", emit_check.HARNESS]
    build(folder, "c++", *options, *sources, *glib.split())
    assert [faults for faults, _ in emit_check.run(folder)] == [0] * len(summary["shapes"])

    # With its inputs overwritten, the first case must fail.
    with (folder / "case0").open("r+b") as file:
        file.seek(16384)
        file.write(b"\x42" * 8)
    assert emit_check.run(folder)[0][0] > 0


def test_hoppers_winners_build_with_nvcc(kdeck):
    plant_gemms(kdeck, "sm_90a", {"1024x4096x2048": "wgmma", "16x4096x2048": "skinny:splits=2"})
    summary = kdeck.json("emit", "gemm_a8w8", "-o", ".")
    assert "kdeck_queue.map(" in (kdeck.folder / "kdeck_gemm_a8w8.hip").read_text()
    assert summary["workspace_bytes"] == 2 * 16 * 4096 * 4
    build(kdeck.folder, find_nvcc(), *printed_command(summary, "nvcc"))


def test_only_verified_code_is_emitted(kdeck):
    path = edited(EXAMPLES / "my_silu.hip", kdeck.folder / "a.hip", ("= 256, 64, 512", "= 64"))
    emit = ["emit", "silu_and_mul", "-o", "out"]
    assert "has not been tuned" in kdeck(*emit, status=2).stderr
    kdeck("tune", "silu_and_mul", "2x8", "--device", "cpu", "--kernel", path, "--variant", "a")
    assert "with --kernel" in kdeck(*emit, status=2).stderr
    kdeck(*emit, "--kernel", path)

    edited(path, path, ("1.0f +", "2.0f +"))
    assert "a has changed since it won" in kdeck(*emit, "--kernel", path, status=2).stderr
    kdeck("tune", "silu_and_mul", "2x9", "--device", "cpu", "--variant", "scalar")
    summary = kdeck.json(*emit, "--kernel", path, status=1)
    assert len(summary["shapes"]) == len(summary["left_out"]) == 1


def test_several_kinds_of_device_need_a_choice(kdeck):
    for device in ("cpu", "cpu:wave32"):
        kdeck("tune", "softmax", "2x9", "--device", device, *SOFTMAX)
    emit = ["emit", "softmax", "-o", "out", *SOFTMAX]
    assert "--gfx: cpu/4, cpu-wave32/4" in kdeck(*emit, status=2).stderr
    assert kdeck.json(*emit, "--gfx", "cpu")["target"]["lanes"] == 64
    assert kdeck.json(*emit, "--device", "cpu:wave32")["target"]["lanes"] == 32
