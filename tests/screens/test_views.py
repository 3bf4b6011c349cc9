"""The main job, from picking a kernel to the exported CSV, and what is shown when it goes wrong."""

import csv
import json
import math
import sqlite3
from contextlib import closing

import pytest
from conftest import ROOT

FAULTY = ROOT / "tests/faults/faulty.hip"
SHORT_HANG_LIMIT = {"KDECK_HANG_LIMIT": "2"}
TIME = r"[~!]?\d[\d.]*"


def run_config(terminal, config):
    terminal.press("c", "C-u")
    terminal.enter(config)


def type_shape(terminal, shape):
    terminal.press("n")
    terminal.enter(shape)


def test_from_a_typed_shape_to_the_exported_table(kdeck, tui, device):
    terminal = tui(device=device)
    type_shape(terminal, "3x0")
    terminal.wait(r"✗ .*\bd\b")
    terminal.press("BSpace")
    terminal.enter("200")
    terminal.wait(r"▸ *3 +200 +bf16 +typed")
    terminal.press("Enter")
    terminal.wait(r"● Live · vec(.|\n)*\d+% of floor(.|\n)*✓ 600 of 600 within tolerance")
    terminal.press("t")
    terminal.wait(r"1 of 1 tuned")
    winner = terminal.wait(r"★ +(\S+)")[1]
    terminal.press("e")
    terminal.enter("")
    terminal.wait("Wrote 1 row")
    with open(kdeck.folder / "tuned/kdeck_silu_and_mul_tuned.csv") as table:
        (row,) = csv.DictReader(table)
    assert (row["T"], row["d"]) == ("3", "200") and winner in row.values()
    terminal.press("1")
    terminal.wait(rf"typed +{TIME}(.|\n)*★ {winner}")
    terminal.press("6")
    terminal.wait(rf"▸.*T=3,d=200 +★ {winner[:16]}.*✓ ok(.|\n)*seed 1 +on {device}")


def test_variants_are_compared_and_a_parameter_is_edited(tui):
    terminal = tui()
    terminal.press("a")
    for variant in ["vec", "readonly", "scalar"]:
        terminal.wait(rf"{variant}:\S+ +{TIME} +\d+% .* \d+\.\d\dx .*✓")
    terminal.press("+")
    terminal.wait(r"▸\+ vec:block=256.* ≈\d(.|\n)*● Live · vec:block=256")
    terminal.press("BTab", "Down", "Enter")
    terminal.enter("4")
    terminal.wait("● Live · vec:block=256,unroll=4")
    terminal.press("H")
    terminal.wait("simulated time, hot cache")
    terminal.press("Escape")
    terminal.wait("Last run")
    run_config(terminal, "vec:block=7")
    terminal.wait(r"✗ .*block")


def test_shapes_follow_the_model_and_the_device_can_change(kdeck, tui):
    config = json.loads((ROOT / "configs/models/llama3.1-8b.json").read_text())
    (kdeck.folder / "config.json").write_text(json.dumps(config | {"intermediate_size": 2222}))
    terminal = tui()
    for path, outcome in [("missing.json", "✗ .*missing.json"), ("config.json", "Split ")]:
        terminal.press("m", "End", "Enter")
        terminal.enter(path)
        terminal.wait(outcome)
    terminal.enter("tp2")
    terminal.wait(r"tp2(.|\n)* 1 +1111 ")
    terminal.press("D")
    terminal.wait("in use here")
    terminal.mouse("cpu:wave32", times=2)
    terminal.wait("cpu:wave32 simulated, 32 lanes")
    terminal.press("q")
    assert terminal.status() == 0
    tui().wait(r"tp2(.|\n)* 1 +1111 ")


def test_each_planted_fault_is_named_and_the_next_run_works(tui, device):
    terminal = tui("--kernel", FAULTY, device=device, env=SHORT_HANG_LIMIT)
    type_shape(terminal, "5x333")
    for fault, report in [
        (1, "wrong: 1 of 1,665 wrong"),
        (2, "wrong: .*3 unwritten"),
        (3, "wrong"),
        (4, "fault"),
        (5, "timeout"),
        (6, "compile_error"),
    ]:
        run_config(terminal, f"faulty:FAULT={fault}")
        terminal.wait(rf"FAULT={fault} +✗ {report}(.|\n)*Last run · faulty:FAULT={fault}")
        if fault == 3:
            terminal.wait("2 bytes written out of bounds")
    terminal.press("v")
    terminal.wait(r"faulty.hip\W\d+")
    terminal.press("Escape")
    run_config(terminal, "faulty:FAULT=0")
    terminal.wait(r"● Live(.|\n)*✓ 1,665 of 1,665")


def test_escape_cuts_a_hang_short(tui):
    terminal = tui("--kernel", FAULTY, env={"KDECK_HANG_LIMIT": "600"})
    run_config(terminal, "faulty:FAULT=5")
    terminal.wait("verifying")
    terminal.press("Escape")
    terminal.wait_gone("● running")
    run_config(terminal, "vec")
    terminal.wait("● Live · vec")


def test_tuning_is_cancelled_resumes_and_gives_the_reason_for_each_rejection(tui):
    terminal = tui("--kernel", FAULTY, env=SHORT_HANG_LIMIT)
    terminal.press("2")
    terminal.wait("Press T to tune every shape of glm5 tp8")
    terminal.press("T", "q")
    terminal.wait("still tuning")
    terminal.press("n", "Escape")
    terminal.wait_gone("queued|● tuning")
    terminal.wait("stopped")
    terminal.press("Home", "r")
    terminal.wait("1 of 1 tuned")
    terminal.wait("5 wrong, 1 fault, 1 timeout, 1 compile_error")
    terminal.press("Tab", "/")
    terminal.enter("faulty")
    terminal.press("End")
    for reason in ["2 +✗ wrong: .*unwritten", "4 +✗ fault: .*crashed", "5 +✗ timeout: .*hung"]:
        terminal.wait(f"FAULT={reason}")
    terminal.press("v")
    terminal.wait(r"faulty.hip\W\d+")


@pytest.mark.parametrize(
    ("fault", "counts", "cell"),
    [
        (1, "1 wrong +0 NaN +0 unwritten +0 bytes", "X"),
        (2, "3 wrong +0 NaN +3 unwritten +0 bytes", "U"),
        (7, "1 wrong +1 NaN +0 unwritten +0 bytes", "N"),
    ],
)
def test_inspect_leads_to_the_bad_element(tui, fault, counts, cell):
    terminal = tui("--kernel", FAULTY, size=(80, 24))
    type_shape(terminal, "40x333")
    run_config(terminal, f"faulty:FAULT={fault}")
    terminal.press("i")
    terminal.wait(counts)
    terminal.wait(f"[·░▒]{cell} ")
    terminal.press("PgUp", "PgUp", "Home")
    terminal.wait(r"\[\d, \d\] (exact|close|within)")
    terminal.press("PgDn", "End", "Enter")
    terminal.wait(rf"a cell is 1×1(.|\n)* 332 (.|\n)* 39 .*\S{cell} (.|\n)*\[39, 33\d\]")
    terminal.press("q")
    terminal.wait(r"\[1 Kernels\]")


def test_a_shape_that_is_too_large_is_refused_in_place(tui):
    terminal = tui()
    type_shape(terminal, "4000000x200000")
    terminal.press("Enter")
    terminal.wait(r"✗ .*(too large|needs)")


def store_gpu_runs(kdeck, readings_by_config):
    """Made-up runs on a GPU, as copies of one real run."""
    kdeck("run", "silu_and_mul", "2x64", "--device", "cpu")
    with closing(sqlite3.connect(kdeck.db)) as db, db:
        template = json.loads(db.execute("SELECT document FROM run_documents").fetchone()[0])
        for config, readings in readings_by_config.items():
            moments = [readings | {"time_us": 5 + math.sin(i) / 20} for i in range(160)]
            gpu = {"id": "hip:0", "name": "Made-up GPU", "gfx": "gfx942", "simulated": False}
            run = template | {
                "config": config,
                "device": template["device"] | gpu,
                "time_us": 5.0,
                "time_low_us": 4.99,
                "time_high_us": 5.01,
                "floor_us": 4.6,
                "moments": moments,
                "shared_gpu": readings.get("processes", 1) > 1,
                "kernels": [{"name": "k", "registers": 84, "shared_bytes": 0, "spill_bytes": 24}],
            }
            added = db.execute(
                "INSERT INTO runs SELECT NULL, purpose, family, shape, 'Made-up GPU', 'gfx942', "
                "cu_num, hot_cache, ?, plan_hash, status, 5, 0 FROM runs WHERE id = 1",
                [config],
            )
            db.execute(
                "INSERT INTO run_documents VALUES (?, ?)", [added.lastrowid, json.dumps(run)]
            )


SENSORS = {
    "power_w": 412,
    "power_cap_w": 750,
    "temperature_c": 61,
    "clock_mhz": 2100,
    "memory_clock_mhz": 1300,
    "busy_percent": 99,
    "memory_used_bytes": 3 << 30,
    "memory_total_bytes": 192 << 30,
    "throttle": 0,
    "processes": 1,
}
GPU_RUNS = {
    "escaping\033]0;owned\a\033[2J": SENSORS,
    "shared": SENSORS | {"processes": 2},
    "throttled": SENSORS | {"throttle": 1},
    "sparse": {"temperature_c": 61},
    "complete": SENSORS,
}


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
def test_stored_gpu_runs_show_their_telemetry(kdeck, tui, size):
    store_gpu_runs(kdeck, GPU_RUNS)
    terminal = tui(size=size)
    terminal.press("6")
    for expected in [
        ["412/750 W", "61 °C", "2100 MHz", "99%", "3/192 GiB", "not throttled", "92% of floor"],
        ["power +not reported", "61 °C", "throttling unknown", "84 registers, 0 B shared, 24 B"],
        ["! throttled by power"],
        ["! shared by 2 processes", r"!5\.00"],
        [r"escaping\?\]0;owned\?\?\[2J ─"],
    ]:
        for pattern in expected:
            terminal.wait(pattern)
        terminal.press("Down")
    assert terminal.state("pane_title") != "owned"


def test_a_long_history_scrolls_filters_and_sorts(kdeck, tui):
    store_gpu_runs(kdeck, {f"config{number:04}": {} for number in range(900)})
    terminal = tui()
    terminal.press("6")
    terminal.wait("▸.*config0899")
    terminal.press(*["PgDn"] * 60)
    terminal.wait(r"▸.*vec:(.|\n)* 901/901 ")
    terminal.press("/")
    terminal.enter("made-up CONFIG012")
    terminal.wait(r"▸.*config0129")
    terminal.mouse("config  ")
    terminal.wait(r"config▲.*\n.*config0120")
