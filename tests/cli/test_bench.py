"""kdeck bench: its suite, its figures and its page."""

import math

import pytest
from conftest import ROOT
from python_variants import host_python, needs

PEER = """# kdeck: family silu_and_mul
# kdeck: variant picky
# kdeck: call picky
# kdeck: variant tuned
# kdeck: param right = 0, 1
# kdeck: call tuned
import torch

def tuned(x, d, right):
    return torch.nn.functional.silu(x[:, :d]) * x[:, d:] * right

def picky(x, T, d):
    return tuned(x, d, T == 1)
"""


def configure(kdeck, name, text):
    path = kdeck.folder / "config/kdeck" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def shapes(kdeck, *args):
    listed = kdeck.json("bench", "silu_and_mul", "--list", *args)["shapes"]
    return [(item["shape"]["T"], item["shape"]["d"]) for item in listed]


def test_the_suite_has_model_shapes_and_a_seeded_draw(kdeck):
    assert shapes(kdeck, "--group=hidden-6144") == [(16, 6144), (1024, 6144), (16384, 6144)]
    drawn = shapes(kdeck, "--group=drawn-odd")
    assert all(d % 2 for _, d in drawn)
    assert drawn == shapes(kdeck, "--group=Drawn-Odd")
    assert drawn != shapes(kdeck, "--group=drawn-odd", "--seed=2")


def test_every_family_of_the_shipped_suite_exists_and_its_shapes_parse(kdeck):
    named = {
        name
        for path in (ROOT / "configs/bench").glob("*.ini")
        for line in path.read_text().splitlines()
        if line.startswith("families")
        for name in line.split()[2:]
    }
    for seed in range(5):
        listed = kdeck.json("bench", "--list", "--seed", seed)["shapes"]
        assert {item["family"] for item in listed} == named


def test_lists_and_ranges(kdeck):
    suite = "[lists]\nfamilies = gelu_and_mul, silu_and_mul\nshapes = {1, 2}x{8,16}  T=3, d=5\n"
    suite += "[range]\nfamilies = silu_and_mul\nshapes = 1..3x8..36/8\ndraws = 300\n"
    configure(kdeck, "configs/bench/mine.ini", suite)
    assert shapes(kdeck, "--group=lists") == [(1, 8), (2, 8), (1, 16), (2, 16), (3, 5)]
    drawn = shapes(kdeck, "--group=range")
    assert {t for t, _ in drawn} == {1, 2, 3} and {d for _, d in drawn} == {8, 16, 24, 32}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["silu"], "unknown family 'silu'"),
        (["--group=none"], "there is no group 'none' for these families; they have hidden-6144"),
        (["silu_and_mul", "--peer=none"], "there is no peer 'none'"),
        (["--shape=4x8"], "name the family"),
        (["silu_and_mul", "--shape=4x"], "d"),
        (["silu_and_mul", "--device=cpu"], "the suite needs a GPU"),
    ],
)
def test_a_bad_request_is_refused(kdeck, args, message):
    assert message in kdeck("bench", *args, status=2).stderr


def test_a_bad_suite_file_is_named(kdeck):
    configure(kdeck, "configs/bench/mine.ini", "[mine]\nfamilies = silu_and_mul\nshapes = 0x8\n")
    assert "mine.ini: [mine]: " in kdeck("bench", "--list", status=2).stderr


def test_without_python_it_gives_kdeck_and_the_floor_and_survives_a_huge_shape(kdeck):
    args = ("silu_and_mul", "--device=cpu", "--shape=1000000x1000000", "--shape=2x9")
    done = kdeck("bench", *args, env={"KDECK_PYTHON": "/nowhere"}, status=2)
    assert "eager is left out" in done.stderr and "T=1000000,d=1000000: " in done.stderr
    assert "| given | T=2,d=9 " in done.stdout and "- Not available here: eager, " in done.stdout
    assert "This device is simulated" in done.stdout


@needs("torch")
def test_peers_are_tuned_and_a_wrong_one_is_not_counted_as_beaten(kdeck):
    kdeck.env["KDECK_PYTHON"] = host_python(kdeck.folder)
    configure(kdeck, "peers/mine.py", PEER)
    args = ("silu_and_mul", "--device=cpu", "--shape={1,2}x9", "--peer=picky", "--peer=tuned")
    report = kdeck.json("bench", *args, "-o", "page.md")
    assert "torch" in report["python"]
    rows, (group,) = report["families"][0]["rows"], report["families"][0]["groups"]
    tuned, picky = ([row["rivals"][name] for row in rows] for name in ("tuned", "picky"))

    assert [side["config"] for side in tuned] == ["tuned:right=1"] * 2
    assert picky[1]["status"] == "wrong" and not {"time_us", "speedup"} & set(picky[1])
    for row, side in zip(rows, tuned, strict=True):
        assert side["floor_share"] == pytest.approx(row["floor_us"] / side["time_us"])
    mean = math.sqrt(tuned[0]["speedup"] * tuned[1]["speedup"])
    assert group["rivals"]["tuned"]["speedup"] == pytest.approx(mean)
    assert group["rivals"]["picky"]["shapes"] == 1
    assert group["rivals"]["picky"]["speedup"] == pytest.approx(picky[0]["speedup"])
    best = math.sqrt(min(tuned[0]["speedup"], picky[0]["speedup"]) * tuned[1]["speedup"])
    assert group["best_rival"]["speedup"] == pytest.approx(best)

    page = (kdeck.folder / "page.md").read_text()
    assert " wrong |" in page and "- picky, wrong at T=2,d=9: `" in page
    assert f"{mean:.2f}x" in page and "x on 1 |" in page
