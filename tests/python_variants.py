"""What the tests of Python variants share."""

import functools
import os
import shlex
import subprocess

import pytest
from conftest import BUILD

PYTHON = os.environ.get("KDECK_PYTHON", "python3")


@functools.cache
def has(package):
    probe = f"import importlib.util as u, sys; sys.exit(not u.find_spec('{package}'))"
    return subprocess.run([PYTHON, "-c", probe], check=False).returncode == 0


def needs(package):
    required = package == "torch" and os.environ.get("KDECK_REQUIRE_TORCH")
    return pytest.mark.skipif(
        not required and not has(package), reason=f"{PYTHON} has no {package}; set KDECK_PYTHON"
    )


def script(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)
    return str(path)


def host_python(folder):
    """A sanitized worker loads only into a Python that has the sanitizer's library first."""
    linked = subprocess.check_output(["ldd", BUILD / "lib/kdeck/libkdeck-cpu.so"], text=True)
    asan = [line.split()[2] for line in linked.splitlines() if "libasan" in line]
    if not asan:
        return PYTHON
    # Without libstdc++ from the start, the sanitizer cannot pass on torch's exceptions.
    settings = f"LD_PRELOAD={asan[0]}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0"
    return script(folder / "python", f'{settings} exec {shlex.quote(PYTHON)} "$@"')
