"""tune, and the export of its winners."""

import contextlib
import csv
import json
import os
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT

CPU = ["--device", "cpu"]
TWO_CONFIGS = """
// kdeck: family silu_and_mul
// kdeck: param BLOCK = 64, 128
// kdeck: define GATE = 0
// kdeck: define F16 = dtype == f16
// kdeck: require d <= BLOCK
// kdeck: launch row<<<T, BLOCK>>>(y, x, d)
#include "kernels/activation/gates.hip"

KERNEL(BLOCK) void row(u16 *y, const u16 *x, int d)
{
    const u16 *g = x + 2 * d * block_id() + thread_id();
    if (thread_id() < d)
        y[d * block_id() + thread_id()] = gated_element(g[0], g[d]);
}
"""


@pytest.fixture
def small(kdeck):
    """Arguments that tune a variant of two configs."""
    (kdeck.folder / "small.hip").write_text(TWO_CONFIGS)
    return ["--kernel", "small.hip", "--variant", "small"]


def query(kdeck, sql):
    with contextlib.closing(sqlite3.connect(kdeck.db, timeout=30)) as db:
        return db.execute(sql).fetchall()


def test_the_winner_is_run_and_exported(kdeck, device):
    on = ["--device", device]
    report = kdeck.json("tune", "silu_and_mul", "4x96", "2x96", "--variant", "scalar", *on)
    winners = [tuning["winner"] for tuning in report["results"]]
    assert [tuning["rejected"] for tuning in report["results"]] == [[], []]
    assert kdeck.json("run", "silu_and_mul", "4x96", *on)["config"] == winners[0]["config"]

    kdeck("export", "-o", "out")
    with open(kdeck.folder / "out/kdeck_silu_and_mul_tuned.csv") as table:
        rows = list(csv.DictReader(table))
    assert [(row["T"], row["kernelName"]) for row in rows] == [
        ("2", winners[1]["config"]),
        ("4", winners[0]["config"]),
    ]
    assert float(rows[1]["us"]) == pytest.approx(winners[0]["time_us"], abs=1e-3)
    assert rows[0]["gfx"].startswith("cpu") == device.startswith("cpu")


def test_a_rejected_config_has_its_reason(kdeck, small):
    (tuning,) = kdeck.json("tune", "4x100", *small, *CPU)["results"]
    assert tuning["winner"]["config"] == "small:BLOCK=128"
    assert [r["message"] for r in tuning["rejected"]] == ["requires d <= BLOCK"]


def test_saved_times_are_reused_until_the_code_changes(kdeck, small):
    def reused(*more):
        return kdeck.json("tune", "4x64", *small, *CPU, *more)["results"][0]["reused"]

    assert [reused(), reused(), reused("--afresh"), reused("--cache", "hot")] == [0, 2, 0, 0]
    (kdeck.folder / "small.hip").write_text(TWO_CONFIGS + "enum { EDITED };\n")
    assert reused() == 0


def test_a_time_from_a_shared_gpu_is_not_exported(kdeck, small):
    kdeck("tune", "4x64", *small, *CPU)
    with contextlib.closing(sqlite3.connect(kdeck.db)) as db, db:
        db.execute("UPDATE runs SET shared_gpu = 1")
    assert "another process" in kdeck("export", "-o", "out", status=2).stderr


def test_a_winner_from_a_wider_search_stays_in_the_race(kdeck):
    args = ["tune", "gemm_bf16", "1x16x64", "--variant", "portable", "--candidates", 1, *CPU]
    assert kdeck.json(*args)["results"][0]["configs"] == 1
    distant = "portable:tile_m=32,tile_n=64,splits=1"
    with contextlib.closing(sqlite3.connect(kdeck.db)) as db, db:
        db.execute(
            "UPDATE run_documents SET document = json_set(document, '$.config', ?)", [distant]
        )
    assert kdeck.json(*args)["results"][0]["configs"] == 2
    assert (distant,) in query(kdeck, "SELECT config FROM runs WHERE purpose = 'candidate'")


def spoil(kdeck, statement):
    """Adds a statement to the end of the small kernel."""
    (kdeck.folder / "small.hip").write_text(TWO_CONFIGS.removesuffix("}\n") + statement + "}\n")


def test_a_finalist_that_fails_is_remembered(kdeck, small):
    spoil(kdeck, "static int launches; if (thread_id() == 0 && ++launches > 2) y[0] ^= 0x4000;")
    kdeck("tune", "1x100", *small, *CPU, status=1)
    assert query(kdeck, "SELECT status FROM runs ORDER BY id") == [("ok",), ("wrong",)]


def test_a_winner_found_wrong_is_not_exported_and_does_not_win_again(kdeck, small):
    spoil(kdeck, "if (thread_id() == 0 && x[0] & 1) y[0] ^= 0x4000;")
    run = ["run", "silu_and_mul", "1x100", *small[:3], "small:BLOCK=128", *CPU, "--seed"]
    seeds = {
        kdeck.json(*run, seed, "--db", "other.db", status=(0, 1))["status"]: seed
        for seed in range(8)
    }
    tune = ["tune", "1x100", *small, *CPU, "--seed", seeds["ok"]]
    kdeck(*tune)
    kdeck(*run, seeds["wrong"], status=1)
    assert "wrong result in a later run" in kdeck("export", "-o", "out", status=2).stderr
    assert kdeck.json(*tune, status=1)["results"][0]["winner"] is None
    kdeck("tune", "silu_and_mul", "1x100", "--variant", "scalar", *CPU)
    kdeck("export", "-o", "out")


def test_a_full_disk_is_trouble_and_a_closed_pipe_is_not(kdeck, small):
    def status(output):
        command = [kdeck.program, "tune", "4x64", *small, *CPU]
        return subprocess.call(command, env=kdeck.env, cwd=kdeck.folder, stdout=output)

    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as pipe:
        assert (status(full), status(pipe)) == (2, 0)


def test_a_variant_that_cannot_run_is_trouble_as_it_is_for_run(kdeck):
    report = kdeck.json("tune", "gemm_bf16", "1x16x64", "--variant", "wgmma", *CPU, status=2)
    assert "Hopper" in report["results"][0]["rejected"][0]["message"]


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_tuning_leaves_no_worker_and_resumes(kdeck):
    faulty = ["--kernel", ROOT / "tests/faults/faulty.hip", "--variant", "faulty"]
    args = ["tune", "4x100", *faulty, *CPU]
    kdeck("run", "silu_and_mul", "4x8", *CPU)
    env = kdeck.env | {"KDECK_HANG_LIMIT": "600"}
    with subprocess.Popen([kdeck.program, *args], env=env, stderr=subprocess.DEVNULL) as process:
        # The sixth config hangs.
        wait_until(
            lambda: len(query(kdeck, "SELECT id FROM runs WHERE purpose = 'candidate'")) == 5
        )
        wait_until(lambda: len(children_of(process.pid)) >= 2)
        children = children_of(process.pid)
        os.kill(process.pid, 9)
    wait_until(lambda: not any(map(is_running, children)))
    assert kdeck.json(*args, status=1, env={"KDECK_HANG_LIMIT": "1"})["results"][0]["reused"] == 5


def shapes_tuned(kdeck, *args):
    return [tuning["shape"] for tuning in kdeck.json("tune", *args, *CPU)["results"]]


@pytest.mark.parametrize(
    "text",
    [
        "T,d,dtype\n2,64,\n3,32,f16\n",
        "\ufeffMy shapes\r\n\r\nD; t ;DType\r\n64;2;BF16\r\n;;\r\n32.0;3;F16\r\n64;2;\r\n",
    ],
)
def test_shapes_come_from_a_file_as_users_save_it(kdeck, small, text):
    (kdeck.folder / "shapes.csv").write_text(text)
    assert shapes_tuned(kdeck, "--shapes", "shapes.csv", *small) == [
        {"T": 2, "d": 64, "dtype": "bf16"},
        {"T": 3, "d": 32, "dtype": "f16"},
    ]


def test_a_total_is_not_a_shape(kdeck, small):
    (kdeck.folder / "shapes.csv").write_text("gfx,T,d\ngfx942,1,8\ngfx942,2,8\nTotal,3,16\n")
    done = kdeck("tune", "--shapes", "shapes.csv", *small, *CPU, "--json")
    assert [tuning["shape"]["T"] for tuning in json.loads(done.stdout)["results"]] == [1, 2]
    assert "line 4: a total is not a shape" in done.stderr


def test_shapes_come_from_a_config_json(kdeck, small):
    sizes = {"hidden_size": 64, "num_attention_heads": 4, "intermediate_size": 96}
    config = {"text_config": sizes | {"torch_dtype": "float16", "limit": float("inf")}}
    (kdeck.folder / "config.json").write_text(json.dumps(config))
    assert shapes_tuned(kdeck, "--model", ".", "--tp", 2, "--tokens", "1,5", *small) == [
        {"T": tokens, "d": 48, "dtype": "f16"} for tokens in (1, 5)
    ]


def compressed_tensors(kind, activations):
    group = {"weights": {"num_bits": 8, "type": kind}, "input_activations": activations}
    return {"quant_method": "compressed-tensors", "config_groups": {"group_0": group}}


def quark(dtype):
    settings = {"weight": {"dtype": dtype}, "input_tensors": {"dtype": dtype}}
    return {"quant_method": "quark", "global_quant_config": settings}


@pytest.mark.parametrize(
    ("quantisation", "dtype"),
    [
        (compressed_tensors("float", {"num_bits": 8}), "fp8"),
        (compressed_tensors("int", {"num_bits": 8}), "int8"),
        (compressed_tensors("int", None), "bf16"),
        (quark("fp8_e4m3"), "fp8"),
        (quark("int8"), "int8"),
    ],
)
def test_a_config_json_tells_its_quantisation(kdeck, quantisation, dtype):
    sizes = {"hidden_size": 64, "num_attention_heads": 8, "intermediate_size": 96}
    config = sizes | {"quantization_config": quantisation}
    (kdeck.folder / "config.json").write_text(json.dumps(config))
    wide, narrow = (
        kdeck.json("list", family, "--model", ".", *CPU)["shapes"]
        for family in ("gemm_bf16", "gemm_a8w8")
    )
    assert ("bf16" if wide else narrow[0]["dtype"]) == dtype


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "nothing to tune"),
        (["4x8"], "name the family"),
        (["--model", "gpt9", "--tp", 1], "neither a config.json nor a preset"),
        (["--model", "glm5"], "needs --tp"),
        (["--model", "glm5", "--tp", 7], "does not split over 7 ranks"),
        (["--model", "glm5", "--tp", 8, "--tokens", "0"], "positive counts"),
        (["--shapes", "bad.csv"], "could be for silu_and_mul, gelu_and_mul"),
        (["silu_and_mul", "--shapes", "bad.csv"], "bad.csv:3: d must be a whole number"),
    ],
)
def test_bad_input_names_its_cause(kdeck, args, cause):
    (kdeck.folder / "bad.csv").write_text("T,d\n1,8\n2,4.096\n")
    assert cause in kdeck("tune", *args, *CPU, status=2).stderr


def test_tuning_a_slower_variant_keeps_the_winner(kdeck, small):
    dawdle = (
        "for (volatile int turn = 0; turn < 100000; turn = turn + 1) continue;\n    if (thread_id"
    )
    (kdeck.folder / "slow.hip").write_text(TWO_CONFIGS.replace("if (thread_id", dawdle))
    slow = [
        "tune",
        "4x100",
        "--kernel",
        "slow.hip",
        "--kernel",
        "small.hip",
        "--variant",
        "slow",
        *CPU,
    ]

    def exported():
        kdeck("export", "-o", "out")
        return (kdeck.folder / "out/kdeck_silu_and_mul_tuned.csv").read_text()

    kdeck("tune", "4x100", *small, *CPU)
    assert "small:BLOCK=128 is faster" in kdeck(*slow).stderr
    assert "small:" in exported()
    kdeck(*slow, "--afresh")
    assert "slow:" in exported()


def test_a_shape_too_large_does_not_stop_the_rest(kdeck, small):
    done = kdeck("tune", "100000000x1000000", "4x64", *small, *CPU, "--json", status=2)
    assert "T=100000000,d=1000000: the shape is too large" in done.stderr
    assert [tuning["shape"]["T"] for tuning in json.loads(done.stdout)["results"]] == [4]
