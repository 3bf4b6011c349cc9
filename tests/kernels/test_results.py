"""Every variant gives the reference's result on the device under test."""

import json

import pytest
from cases import COMPILED, EDGES


def available_variants(kdeck, family, device):
    variants = kdeck.json("list", family, "--device", device)["variants"]
    return [v["name"] for v in variants if v["available"] and not v.get("peer")]


@pytest.mark.parametrize("family", COMPILED)
def test_every_variant_is_right(kdeck, device, family):
    variants = available_variants(kdeck, family, device)
    named = [word for name in variants for word in ("--variant", name)]
    passed = set()
    for shape in COMPILED[family] + EDGES[family]:
        done = kdeck("run", family, shape, "--device", device, "--json", *named, status=(0, 2))
        results = json.loads(done.stdout)
        results = results if len(variants) > 1 else [results]
        failed = [r for r in results if r["status"] not in ("ok", "unsupported")]
        assert not failed, (shape, [(r["config"], r["message"]) for r in failed])
        right = {r["config"].split(":")[0] for r in results if r["status"] == "ok"}
        assert right, f"no variant runs {shape}"
        passed |= right
    assert passed == set(variants)


def test_every_family_has_cases(kdeck):
    assert {f["name"] for f in kdeck.json("list")["families"]} == set(COMPILED) == set(EDGES)


@pytest.mark.parametrize("shape", ["9x1024", "9x1021"])
def test_unrolled_configs_are_right(kdeck, device, shape):
    configs = ["vec:block=64,unroll=4,streaming=1", "scalar:block=64,unroll=4"]
    named = [word for config in configs for word in ("--variant", config)]
    results = kdeck.json("run", "silu_and_mul", shape, "--device", device, *named)
    assert [(r["config"], r["status"]) for r in results] == [(c, "ok") for c in configs]
