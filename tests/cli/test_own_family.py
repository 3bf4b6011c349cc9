"""A family from a user's C file."""

import csv

import pytest
from own_code import EXAMPLES, SOFTMAX, edited, line_of

IN_DESCRIBE = "    problem->work.flop ="
IN_REFERENCE = "    uint64_t stream ="


def run_changed(kdeck, *changes, command="run", status=2):
    path = edited(EXAMPLES / "softmax.c", kdeck.folder / "family.c", *changes)
    arguments = ["softmax", "3x70", "--device", "cpu", "--family", path, *SOFTMAX[2:]]
    return kdeck(command, *arguments, status=status)


def test_the_example_verifies(kdeck, device):
    result = kdeck.json("run", "softmax", "3x300,dtype=f16", "--device", device, *SOFTMAX)
    assert result["status"] == "ok"


def test_its_refusal_is_passed_on(kdeck):
    said = kdeck("run", "softmax", "1x2000000", "--device", "cpu", *SOFTMAX, status=2).stderr
    assert "softmax: V is at most 1048576" in said


def test_export_does_not_need_the_family(kdeck):
    kdeck("tune", "softmax", "10x70", "2x70,dtype=f16", "2x70", "--device", "cpu", *SOFTMAX)
    kdeck("export", "-o", "out")
    with (kdeck.folder / "out/kdeck_softmax_tuned.csv").open() as file:
        rows = [(row["T"], row["V"], row["dtype"]) for row in csv.DictReader(file)]
    assert rows == [("2", "70", "bf16"), ("10", "70", "bf16"), ("2", "70", "f16")]


def test_a_verdict_is_not_recalled_once_the_reference_is_mended(kdeck):
    run_changed(kdeck, ("/ sum);", "/ sum) * 2;"), command="tune", status=1)
    run_changed(kdeck, command="tune", status=0)


def test_a_compile_error_names_the_line(kdeck):
    said = run_changed(kdeck, ("double sum = 0;", "double sum = 0")).stderr
    assert f"family.c:{line_of(kdeck.folder / 'family.c', 'double sum') + 1}:" in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            (IN_REFERENCE, "__builtin_trap();" + IN_REFERENCE),
            "softmax: the reference crashed",
        ),
        ((IN_DESCRIBE, "if (size[0] > 1) __builtin_trap();" + IN_DESCRIBE), "its code crashed"),
        ((IN_DESCRIBE, "__builtin_trap();" + IN_DESCRIBE), "with every size at 1"),
        ((IN_DESCRIBE, "while (size[0] > 1) {}" + IN_DESCRIBE), "softmax: its code hung"),
        (("row < x->rows", "row < x->rows - 1"), "did not call problem_expect for y[2, 0]"),
        (("format_ulp(x->type, y)", "NAN"), "NaN tolerance for y[0, 0]"),
        (("ROLE_OUT", "ROLE_IN"), "no output buffer"),
        (("kdeck_family", "my_family"), "defines no family"),
        ((".reference = reference,", ""), "needs .fields, .describe and .reference"),
        (('"softmax"', '"../softmax"'), "must be a C identifier"),
        (('"softmax"', '"silu_and_mul"'), "already a family named silu_and_mul"),
        (('.help = "rows"', ".default_size = 4"), "must come before those that do"),
    ],
)
def test_a_fault_is_reported_with_its_cause(kdeck, change, words):
    assert words in run_changed(kdeck, change).stderr
