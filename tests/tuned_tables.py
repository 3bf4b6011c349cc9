"""Trees of tuned tables for the tests of the triage commands."""

import os
import shutil
import subprocess

import pytest
from conftest import ROOT

EXAMPLES = ROOT / "configs" / "examples"
FAMILY = "a8w8_blockscale_tuned_gemm"
HEADER = "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName,tflops,bw,errRatio\n"
ALDER = f"model_configs/alder_{FAMILY}.csv"
BIRCH = f"model_configs/birch_{FAMILY}.csv"


def row(m, us=10.5, kernel="x", n=64, gpu="gfx942,80"):
    return f"{gpu},{m},{n},64,ck,0,0,{us},{kernel},0,0,0\n"


def real(name):
    """One of aiter's own trees, which lie beside the checkout if at all."""
    path = ROOT.parent / "shared" / "aiter" / name
    if not path.is_dir():
        pytest.skip(f"aiter's tables are not at {path}")
    return path


def copy(tree, target):
    shutil.copytree(tree, target, copy_function=shutil.copyfile)
    for folder in (target, target / "model_configs"):
        if folder.exists():
            folder.chmod(0o755)
    return target


def example(tmp_path):
    return copy(EXAMPLES / "tables", tmp_path / "tables")


def make_tree(root, **models):
    """A configs folder with an empty base file, and the given rows for each model."""
    (root / "model_configs").mkdir(parents=True)
    (root / "a8w8_blockscale_untuned_gemm.csv").write_text("M,N,K\n")
    (root / f"{FAMILY}.csv").write_text(HEADER)
    for model, rows in models.items():
        (root / f"model_configs/{model}_{FAMILY}.csv").write_text(HEADER + rows)
    return root


def contents(tree):
    files = (path for path in tree.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(tree)): path.read_bytes() for path in files}


def git(folder, *args, status=0):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *identity, *map(str, args)], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Sanitizer" not in done.stderr, done.stderr
    return done


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "tables")


def findings(report, kind=None, severity=None):
    return [
        finding
        for finding in report["findings"]
        if kind in (None, finding["kind"]) and severity in (None, finding["severity"])
    ]


def places(found):
    return {(place["file"], place["line"]) for finding in found for place in finding["rows"]}
