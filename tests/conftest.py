"""Fixtures for the tests that drive the built program."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KDECK_BUILD", ROOT / "build")).resolve()


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        action="append",
        help="run the device tests on this device (default: cpu and cpu:wave32)",
    )


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", metafunc.config.getoption("device") or ["cpu", "cpu:wave32"])


def pytest_collection_modifyitems(items):
    for item in items:
        if "device" in item.fixturenames:
            item.add_marker(pytest.mark.device)


class Kdeck:
    """The built program, with a database and settings of its own."""

    def __init__(self, folder, cache):
        self.program = BUILD / "kdeck"
        self.folder = folder
        self.db = folder / "kdeck.db"
        self.env = os.environ | {
            "KDECK_DB": str(self.db),
            "XDG_CACHE_HOME": str(cache),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_DATA_HOME": str(folder / "data"),
            "LC_ALL": "C.UTF-8",
        }

    def __call__(self, *args, status=0, env=None, cwd=None):
        done = subprocess.run(
            [self.program, *map(str, args)],
            env=self.env | (env or {}),
            cwd=cwd or self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), (
            done.stdout + done.stderr
        )
        assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture(scope="session")
def compile_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def kdeck(tmp_path, compile_cache):
    return Kdeck(tmp_path, compile_cache)
