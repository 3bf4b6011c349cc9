"""Ordinary HIP as a variant, copies of built-in variants, and the source command."""

import re
import shutil

import pytest
from own_code import EXAMPLES, KERNELS, edited, line_of, need_backend

MY_SILU = EXAMPLES / "my_silu.hip"


def run(kdeck, path, *more, shape="3x200", device="cpu", status=0):
    arguments = ["silu_and_mul", shape, "--device", device, "--kernel", path, *more]
    return kdeck.json("run", *arguments, status=status)


def compile_for(kdeck, path, arch):
    """The compiler's complaint, if any. A missing disassembler shows that it had none."""
    need_backend(arch)
    arguments = ["silu_and_mul", "3x200", "--kernel", path, "--asm", "--gfx", arch]
    done = kdeck("source", *arguments, status=(0, 2))
    return "" if "; install " in done.stderr else done.stderr


@pytest.mark.parametrize("name", ["ordinary", "bare"])
def test_ordinary_hip_gives_the_right_result(kdeck, device, name):
    assert run(kdeck, KERNELS / f"{name}.hip", device=device)["status"] == "ok"


def test_a_failed_check_of_ordinary_hip_would_show(kdeck, tmp_path):
    path = edited(KERNELS / "ordinary.hip", tmp_path / "a.hip", ("== 70)", "== 71)"))
    result = run(kdeck, path, status=1)
    assert f"is {line_of(path, '== 71)') / 8:g}," in result["message"]


@pytest.mark.parametrize("arch", ["gfx942", "gfx1100", "sm_90a"])
def test_ordinary_hip_compiles_for_gpus(kdeck, arch):
    assert compile_for(kdeck, KERNELS / "ordinary.hip", arch) == ""


@pytest.mark.parametrize("arch", ["cpu", "gfx942", "sm_90a"])
@pytest.mark.parametrize("fault", ["in_header", "in_launch"])
def test_compile_errors_name_the_users_line(kdeck, tmp_path, arch, fault):
    (tmp_path / "gate.h").write_text("#pragma once\n#if 0\n#elif 1\nint mistake = ;\n#endif\n")
    if fault == "in_header":
        path = edited(MY_SILU, tmp_path / "a.hip", ("<stdint.h>", '"gate.h"'))
        expected = r"gate\.h[:(]4\b"
    else:
        path = edited(MY_SILU, tmp_path / "a.hip", ("(y, x, d / 2)", "(y, d / 2, x)"))
        expected = rf"a\.hip[:(]{line_of(path, 'launch')}\b.*argument 3 of my_silu is a buffer"
    said = (
        run(kdeck, path, status=2)["message"] if arch == "cpu" else compile_for(kdeck, path, arch)
    )
    assert re.search(expected, said), said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("(y, x, d / 2)", "(y, x)"), "the launch gives 2 arguments"),
        (("(y, x, d / 2)", "(y, x, d / 2, T)"), "the launch gives 4 arguments"),
        (("int row_pairs", "float row_pairs"), "argument 3 of my_silu is an integer"),
        (("d / 2)\n", "d * 100000000)\n"), "argument 3 of my_silu is an integer past 32 bits"),
        (("launch my_silu", "launch my_sliu"), "my_sliu"),
    ],
)
def test_a_launch_that_does_not_match_is_explained(kdeck, tmp_path, change, words):
    result = run(kdeck, edited(MY_SILU, tmp_path / "a.hip", change), status=2)
    assert result["status"] == "compile_error" and words in result["message"]


def copy_out(kdeck, config, shape="3x200", status=0):
    arguments = ["silu_and_mul", shape, "--device", "cpu", "--variant", config]
    kdeck("source", *arguments, "--copy", "mine.hip", status=status)
    return kdeck.folder / "mine.hip"


def test_a_copy_starts_at_its_config_and_serves_other_shapes(kdeck):
    path = copy_out(kdeck, "vec:block=512,unroll=2,streaming=1")
    assert "kernels/activation" not in path.read_text()
    result = run(kdeck, path, shape="T=5,d=77,dtype=f16")
    assert (result["config"], result["status"]) == ("mine:block=512,unroll=2,streaming=1", "ok")


def test_a_copy_runs_its_own_code_with_its_own_parameters(kdeck):
    path = copy_out(kdeck, "scalar")
    declared = ("like scalar\n", "like scalar\n// kdeck: param ONE = 1, 2\n")
    edited(path, path, declared, ("fast_reciprocal(1 + fast", "fast_reciprocal(ONE + fast"))
    results = run(kdeck, path, "--variant", "mine:one=1", "--variant", "mine:one=2", status=1)
    assert [result["status"] for result in results] == ["ok", "wrong"]


def test_the_launch_that_a_copy_suggests_works(kdeck):
    path = copy_out(kdeck, "vec")
    text = re.sub(r"(?m)^// kdeck: (like|param) .*\n", "", path.read_text())
    statements = re.findall(r"(?m)^ \*   (.*\n)", text)
    path.write_text("".join(f"// kdeck: {each}" for each in statements) + text)
    assert run(kdeck, path)["status"] == "ok"


@pytest.mark.parametrize("variant", ["mfma", "skinny:splits=2", "splitk", "portable"])
def test_a_copy_of_a_gemm_works(kdeck, variant):
    arguments = ["gemm_a8w8_blockscale", "20x128x512", "--device", "cpu"]
    copied = kdeck.json("source", *arguments, "--variant", variant, "--copy", "mine.hip")
    result = kdeck.json("run", *arguments, "--kernel", "mine.hip")
    assert result["status"] == "ok"
    assert result["config"] == "mine:" + copied["config"].split(":")[1]


def test_a_copy_with_tensor_maps_compiles(kdeck):
    need_backend("sm_90a")
    arguments = ["source", "gemm_bf16", "1024x4096x2048", "--gfx", "sm_90a"]
    kdeck(*arguments, "--variant", "wgmma", "--copy", "mine.hip")
    done = kdeck(*arguments, "--kernel", "mine.hip", "--asm", status=(0, 2))
    assert "HGMMA" in done.stdout or "install nvdisasm" in done.stderr


def test_a_copy_replaces_no_file(kdeck):
    (kdeck.folder / "mine.hip").write_text("precious")
    assert copy_out(kdeck, "vec", status=2).read_text() == "precious"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("like vec", "like wec"), "mine.hip:2: silu_and_mul has no variant 'wec'"),
        (("unroll = 1", "unroll = 0"), "vec cannot launch with unroll=0"),
        (("like vec", "like vec\n// kdeck: zero y"), "mine.hip:3: a file with `like` takes only"),
    ],
)
def test_mistakes_beside_like_are_named(kdeck, change, words):
    path = copy_out(kdeck, "vec")
    assert words in kdeck("list", "--kernel", edited(path, path, change), status=2).stderr


def test_source_shows_the_defines_and_the_code(kdeck):
    arguments = ["silu_and_mul", "3x200", "--device", "cpu", "--variant", "scalar:block=512"]
    text = kdeck("source", *arguments).stdout
    assert "#define BLOCK 512" in text and "gated_scalar" in text and "times_sigmoid" in text
    assert re.search(r"<gated_scalar>:\n.*\bret", kdeck("source", *arguments, "--asm").stdout, re.S)


def test_a_missing_disassembler_is_named(kdeck, tmp_path):
    arguments = ["source", "silu_and_mul", "3x200", "--device", "cpu", "--asm"]
    kdeck(*arguments)
    env = {"PATH": str(tmp_path)}
    (tmp_path / "c++").symlink_to(shutil.which("c++"))
    assert "install objdump" in kdeck(*arguments, env=env, status=2).stderr


def test_the_files_of_a_kernel_include_its_own_headers(kdeck, tmp_path):
    (tmp_path / "outer.h").write_text('#include "inner.h"\n#include "inner.h"\n')
    (tmp_path / "inner.h").write_text('#include "outer.h"\n')
    path = edited(MY_SILU, tmp_path / "a.hip", ("<stdint.h>", '"outer.h"'))
    files = kdeck.json("source", "--files", "--kernel", path)["files"]
    assert files == [str(tmp_path / name) for name in ("a.hip", "outer.h", "inner.h")]
