"""Kernels with planted faults are reported as what they are, and the work goes on."""

import pytest
from conftest import ROOT

FAULTY = ["--kernel", ROOT / "tests/faults/faulty.hip"]
QUICK_HANG = {"KDECK_HANG_LIMIT": "2"}


@pytest.mark.parametrize(
    ("fault", "counts", "words"),
    [
        (1, {"wrong": 1}, "y[3, 99] is"),
        (2, {"wrong": 3, "unwritten": 3}, "the first is y[3, 97]"),
        (3, {"out_of_bounds_bytes": 2}, "just past the end of y"),
        (7, {"wrong": 1, "nan": 1}, "y[3, 99] is nan"),
        (8, {"out_of_bounds_bytes": 2}, "of the input x"),
    ],
)
def test_wrong_output_is_counted_and_located(kdeck, device, fault, counts, words):
    args = ["silu_and_mul", "4x100", "--variant", f"faulty:fault={fault}", "--device", device]
    result = kdeck.json("run", *args, *FAULTY, status=1)
    clean = {"wrong": 0, "unwritten": 0, "nan": 0, "out_of_bounds_bytes": 0}
    assert result["status"] == "wrong" and result["time_us"] is None
    assert {key: result["verdict"][key] for key in clean} == clean | counts
    assert words in result["message"]


def test_tuning_outlives_every_fault(kdeck, device):
    args = ["tune", "4x100", "--variant", "faulty", "--device", device, *FAULTY]
    (tuning,) = kdeck.json(*args, status=1, env=QUICK_HANG)["results"]
    assert tuning["winner"]["config"] == "faulty:FAULT=0"
    statuses = [rejected["status"] for rejected in tuning["rejected"]]
    assert statuses == [*["wrong"] * 3, "fault", "timeout", "compile_error", "wrong", "wrong"]
    assert "faulty.hip" in tuning["rejected"][5]["message"]


def test_a_crash_does_not_spoil_its_neighbours(kdeck, device):
    configs = ["vec", "faulty:fault=4", "faulty:fault=8", "scalar"]
    named = [word for config in configs for word in ("--variant", config)]
    results = kdeck.json(
        "run", "silu_and_mul", "4x100", "--device", device, *FAULTY, *named, status=1
    )
    assert [result["status"] for result in results] == ["ok", "fault", "wrong", "ok"]


def test_a_compile_error_gives_file_and_line(kdeck, device):
    source = FAULTY[1].read_text().splitlines()
    line = source.index("this line does not compile;") + 1
    args = ["silu_and_mul", "4x100", "--variant", "faulty:fault=6", "--device", device]
    result = kdeck.json("run", *args, *FAULTY, status=2)
    assert result["status"] == "compile_error"
    assert any(
        place in result["message"] for place in (f"faulty.hip:{line}:", f"faulty.hip({line})")
    )
