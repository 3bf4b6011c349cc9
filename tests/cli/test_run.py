"""devices, list and run."""

import sqlite3

import pytest

CPU = ["--device", "cpu"]


def test_devices_lists_both_cpu_devices_and_explains_the_rest(kdeck):
    listing = kdeck.json("devices")
    by_id = {device["id"]: device for device in listing["devices"]}
    assert (by_id["cpu"]["lanes"], by_id["cpu:wave32"]["lanes"]) == (64, 32)
    assert set(by_id["cpu"]["telemetry"].values()) == {None}
    for kind in ("hip", "cuda"):
        assert f"{kind}:0" in by_id or any(note.startswith(kind) for note in listing["notes"])


def test_list_gives_a_models_shapes(kdeck):
    family = kdeck.json("list", "silu_and_mul", "--model", "Llama-3.1-70B", "--tp", 4, *CPU)
    assert {shape["d"] for shape in family["shapes"]} == {28672 // 4}
    assert [variant["name"] for variant in family["variants"]][:3] == ["vec", "readonly", "scalar"]


def test_run_reports_a_verified_time(kdeck, device):
    result = kdeck.json("run", "silu_and_mul", "d=512,T=3", "--device", device, "--seed", 7)
    assert (result["status"], result["device"]["id"], result["seed"]) == ("ok", device, 7)
    assert result["shape"] == {"T": 3, "d": 512, "dtype": "bf16"}
    assert result["device"]["simulated"] == (
        device.startswith("cpu") or "KDECK_EMULATED" in kdeck.env
    )
    assert result["verdict"]["elements"] == 3 * 512
    assert result["gbps"] == pytest.approx(6 * 3 * 512 / result["time_us"] / 1e3)
    assert result["floor_us"] > 0


def test_a_simulated_time_says_so(kdeck):
    assert "simulated" in kdeck("run", "silu_and_mul", "3x512", *CPU).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["relu", "1x8"], "unknown family 'relu'"),
        (["silu_and_mul", "0x8"], "T is zero"),
        (["silu_and_mul", "-4x8"], "T is -4"),
        (["silu_and_mul", "T=4,d=-8"], "d is -8"),
        (["silu_and_mul", "4x99999999999999999999999"], "too large"),
        (["silu_and_mul", "2147483647x2147483647"], "overflows"),
        (["silu_and_mul", "100000000x1000000"], "too large for the device's memory"),
        (["silu_and_mul", "T=4"], "lacks d"),
        (["silu_and_mul", "4x8x2"], "write Txd"),
        (["silu_and_mul", "4x8", "--variant", "fast"], "no variant 'fast'"),
        (["silu_and_mul", "4x8", "--variant", "vec:block=100"], "it takes 64, 128"),
        (["silu_and_mul", "4x7", "--variant", "vec"], "needs d from 8"),
        (["silu_and_mul", "4x8", "--cache", "warm"], "cold or hot"),
        (["silu_and_mul", "4x8", "--device", "hip:99"], "hip:99 is not available"),
        (["silu_and_mul", "4x8", "--device", "tpu"], "unknown device 'tpu'"),
        (["silu_and_mul", "4x8", "--fast"], "unknown option --fast"),
    ],
)
def test_bad_input_names_its_cause(kdeck, args, cause):
    device = [] if "--device" in args else CPU
    assert cause in kdeck("run", *args, *device, status=2).stderr


def test_a_corrupt_database_is_named_and_left_alone(kdeck):
    kdeck.db.write_bytes(b"not a database, but someone's notes" * 100)
    before = kdeck.db.read_bytes()
    assert f"{kdeck.db} is corrupt" in kdeck("run", "silu_and_mul", "4x8", *CPU, status=2).stderr
    assert kdeck.db.read_bytes() == before


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("CREATE TABLE notes (text)", "another program's database"),
        ("PRAGMA user_version = 99", "upgrade kdeck"),
    ],
)
def test_a_database_that_is_not_ours_is_refused(kdeck, setup, cause):
    with sqlite3.connect(kdeck.db) as db:
        db.execute(setup)
    assert cause in kdeck("run", "silu_and_mul", "4x8", *CPU, status=2).stderr
