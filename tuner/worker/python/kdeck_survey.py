"""Prints which of the named packages this Python has, without importing any."""

import json
import platform
import runpy
import sys
from importlib import metadata, util
from pathlib import Path


def version(package: str) -> str | bool:
    if not util.find_spec(package):
        return False
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        owners = metadata.packages_distributions().get(package)
        return metadata.version(owners[0]) if owners else "(no version)"


def torch_device() -> str:
    spec = util.find_spec("torch")
    if not spec or not spec.origin:
        return "cpu"
    built_for = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return next((kind for kind in ("hip", "cuda") if built_for.get(kind)), "cpu")


if __name__ == "__main__":
    survey = {
        "path": sys.executable,
        "version": platform.python_version(),
        "torch_device": torch_device(),
        "packages": {package: version(package) for package in sys.argv[1:]},
    }
    print(json.dumps(survey))
