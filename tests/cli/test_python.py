"""Python files as variants."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT
from python_variants import host_python, needs, script

FAULTY = ROOT / "tests/faults/faulty.py"
HEAD = "# kdeck: family silu_and_mul\n"
GATED = """
import torch

def gated(x, d):
    return torch.nn.functional.silu(x[:, :d]) * x[:, d:]
"""


@pytest.fixture(autouse=True)
def python_for_the_worker(kdeck):
    kdeck.env["KDECK_PYTHON"] = host_python(kdeck.folder)


def write(kdeck, name, text):
    path = kdeck.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def variants(kdeck, *args, family="silu_and_mul", **options):
    listed = kdeck.json("list", family, "--device=cpu", *args, **options)["variants"]
    return {variant["name"]: variant for variant in listed}


def run_all(kdeck, files, configs, status, device="cpu"):
    args = [f"--python={file}" for file in files] + [f"--variant={name}" for name in configs]
    results = kdeck.json("run", "silu_and_mul", "4x64", "--device", device, *args, status=status)
    return dict(zip(configs, results, strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# kdeck: call f\n", "names no family"),
        (HEAD, "mine calls nothing"),
        ("# kdeck: family silu\n", "mine.py:1: unknown family 'silu'"),
        (HEAD + "# kdeck: call\n", "mine.py:2: expected the name of a function"),
        (HEAD + "# kdeck: launch f<<<1, 1>>>()\n", "mine.py:2: expected family, param"),
        (HEAD + "# kdeck: require width > 1\n", "mine.py:2: "),
        (HEAD + "# kdeck: device tpu\n", "mine.py:2: expected hip, cuda or cpu"),
        (HEAD + "# kdeck: variant a:b\n", "mine.py:2: expected a name"),
        (HEAD + "# kdeck: variant eager\n# kdeck: call f\n", "already has a variant named eager"),
        (HEAD + "# kdeck: call f\n" + "# kdeck: variant a\n" * 2, "mine.py:4: the variant a is"),
    ],
)
def test_a_mistake_in_the_declaration_is_named(kdeck, text, message):
    done = kdeck("list", "--python", write(kdeck, "mine.py", text), status=2)
    assert message in done.stderr


def test_listing_reads_the_declaration_without_running_the_file(kdeck):
    text = (
        "\ufeff#KDECK: Param rows = 1, 2\r\n"
        "# kdeck: variant first\r\n# kdeck: family silu_and_mul, gelu_and_mul\r\n"
        "# kdeck: call f\r\n"
        "# kdeck: variant second\r\n# kdeck: family gelu_and_mul\r\n"
        "# kdeck: param warps = 4\r\n# kdeck: summary The other one\r\n# kdeck: prepare g\r\n"
        "open('ran', 'w')\r\n"
    )
    option = f"--python={write(kdeck, 'mine.py', text)}"
    gelu = variants(kdeck, option, family="gelu_and_mul")
    assert [param["name"] for param in gelu["first"]["params"]] == ["rows"]
    assert [param["name"] for param in gelu["second"]["params"]] == ["rows", "warps"]
    assert gelu["second"]["summary"] == "The other one"
    assert gelu["eager"]["peer"] and not gelu["first"]["peer"]
    assert {"first", "second"} & set(variants(kdeck, option)) == {"first"}
    assert not (kdeck.folder / "ran").exists()


def test_without_python_or_torch_the_peers_say_why_and_the_rest_works(kdeck):
    bare = script(kdeck.folder / "bare", f'exec {sys.executable} -I -S "$@"')
    broken = script(kdeck.folder / "broken", "echo cannot start >&2; exit 1")
    for python, reason in [
        ("/nowhere/python", "needs Python 3.10"),
        (broken, "cannot start"),
        (bare, "needs the package torch"),
    ]:
        listed = variants(kdeck, env={"KDECK_PYTHON": python})
        assert not listed["eager"]["available"] and reason in listed["eager"]["reason"]
        assert listed["vec"]["available"]
    args = ("run", "silu_and_mul", "2x8", "--device=cpu")
    done = kdeck(*args, "--variant=eager", env={"KDECK_PYTHON": bare}, status=2)
    assert "needs the package torch" in done.stderr


def test_python_is_not_started_for_kdecks_own_kernels(kdeck):
    spy = script(kdeck.folder / "spy", f"touch {kdeck.folder}/started")
    args = ("tune", "silu_and_mul", "2x9", "--device=cpu", "--variant=scalar")
    kdeck(*args, env={"KDECK_PYTHON": spy})
    assert not (kdeck.folder / "started").exists()


@needs("torch")
def test_each_way_to_give_a_result_and_each_misuse(kdeck, device):
    bodies = {
        "in_place": "call f\ndef f(y, x, d): y.copy_(gated(x, d))",
        "by_name": "call f\ndef f(**given): return {'y': gated(given['x'], given['d'])}",
        "prepared": "prepare f\ndef f(x, d):\n own = x.clone()\n return lambda: (gated(own, d),)",
        "values": "param n = 3\n# kdeck: define m = n * T\n# kdeck: call f\n"
        "def f(x, d, n, m, dtype, family, other=1):\n"
        " assert (n, m, dtype, family) == (3, 12, 'bf16', 'silu_and_mul')\n"
        " return gated(x, d)",
        "too_early": "prepare f\ndef f(y, x, d):\n y.copy_(gated(x, d))\n return lambda: None",
        "spoils_x": "call f\ndef f(x, d):\n y = gated(x, d)\n x[0, :1] += 1\n return y",
        "absent": "call g",
        "unknown": "call f\ndef f(x, width): pass",
        "no_closure": "prepare f\ndef f(x): pass",
        "syntax": "call f\ndef f(:",
        "exits": "call f\ndef f(): raise SystemExit('enough')",
        "package": "needs not_installed\n# kdeck: call f",
    }
    files = [
        write(kdeck, f"{name}.py", f"{HEAD}# kdeck: {body}{GATED}") for name, body in bodies.items()
    ]
    results = run_all(kdeck, files, [*bodies, "eager", "scalar"], status=2, device=device)
    for name, status, message in [
        *((name, "ok", "") for name in [*bodies][:4] + ["eager", "scalar"]),
        ("too_early", "wrong", "unwritten"),
        ("spoils_x", "wrong", "stray write"),
        ("absent", "compile_error", "there is no function named g"),
        ("unknown", "compile_error", "f takes 'width', but what there is to give is: x, y, T"),
        ("no_closure", "compile_error", "must return the function to time"),
        ("syntax", "compile_error", "syntax.py:3: SyntaxError"),
        ("exits", "fault", "exits.py:3: SystemExit: enough"),
        ("package", "unsupported", "needs the package not_installed"),
    ]:
        assert results[name]["status"] == status, results[name]
        assert message in results[name]["message"]


def line_of(words):
    return next(n for n, line in enumerate(FAULTY.read_text().splitlines(), 1) if words in line)


@needs("torch")
def test_tuning_reports_each_fault_and_loses_nothing(kdeck):
    args = ("tune", "4x64", "--device=cpu", "--python", FAULTY, "--variant=faulty")
    result = kdeck.json(*args, env={"KDECK_HANG_LIMIT": "1"}, status=1)["results"][0]
    assert result["winner"]["config"] == "faulty:fault=0"
    expected = [
        ("wrong", "1 of 256 wrong"),
        ("fault", f"faulty.py:{line_of('ValueError')}: ValueError: planted"),
        ("fault", f'faulty.py", line {line_of("string_at")} in faulty'),
        ("timeout", "faulty.py:"),
        ("unsupported", "NotImplementedError: not today"),
        ("compile_error", "it returned torch.float32 [4, 64] for y"),
    ]
    for rejected, (status, message) in zip(result["rejected"], expected, strict=True):
        assert rejected["status"] == status and message in rejected["message"], rejected


@needs("torch")
def test_a_slow_import_is_no_hang_and_namesake_modules_stay_apart(kdeck):
    text = HEAD + "# kdeck: call f\nimport math, kernel\ndef f(x, d): return kernel.gated(x, d)\n"
    write(kdeck, "old/kernel.py", "import time\ntime.sleep(2)\n" + GATED)
    write(kdeck, "new/kernel.py", GATED.replace("*", "+"))
    files = [write(kdeck, f"{name}/{name}.py", text) for name in ("old", "new")]
    kdeck.env["KDECK_HANG_LIMIT"] = "1"
    results = run_all(kdeck, files, ["old", "new"], status=1)
    assert [result["status"] for result in results.values()] == ["ok", "wrong"]


@needs("torch")
def test_an_edit_is_picked_up_by_the_running_worker_and_by_the_hash(kdeck):
    """The function stands in for the user's editor, and the shapes repeat."""
    write(kdeck, "kernel.py", GATED)
    text = HEAD + (
        "# kdeck: call f\nimport pathlib\nimport kernel\n"
        "def f(x, T, d):\n"
        "    path = pathlib.Path(kernel.__file__)\n"
        "    if T == 2: path.write_text(path.read_text().replace('*', '+'))\n"
        "    return kernel.gated(x, d)\n"
    )
    args = ("--device=cpu", "--python", write(kdeck, "mine.py", text), "--variant=mine")
    results = kdeck.json("tune", "1x64", "1x64", "2x64", "1x64", *args, status=1)["results"]
    assert [result["reused"] for result in results] == [0, 1, 0, 0]
    assert results[1]["winner"] and results[3]["rejected"][0]["status"] == "wrong"


@needs("torch")
def test_a_peer_is_never_a_default_or_a_winner(kdeck):
    tuned = kdeck.json("tune", "silu_and_mul", "2x9", "--device=cpu", "--variant=eager")
    assert tuned["results"][0]["winner"]["config"] == "eager"
    assert kdeck.json("run", "silu_and_mul", "2x9", "--device=cpu")["config"] != "eager"
    assert "eager" not in json.dumps(kdeck.json("tune", "silu_and_mul", "2x9", "--device=cpu"))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


@needs("torch")
def test_a_busy_host_ends_with_kdeck(kdeck):
    text = (
        HEAD + "# kdeck: call f\nimport os\ndef f():\n os.mkdir(f'pid{os.getpid()}')\n while 1: 1"
    )
    args = ["run", "silu_and_mul", "2x8", "--device=cpu", "--python", write(kdeck, "spin.py", text)]
    env = kdeck.env | {"KDECK_HANG_LIMIT": "1000"}
    with subprocess.Popen([kdeck.program, *args], env=env, cwd=kdeck.folder) as parent:
        try:
            pid = wait_for(lambda: list(kdeck.folder.glob("pid*")))[0].name[3:]
            assert is_running(pid)
        finally:
            parent.kill()
    wait_for(lambda: not is_running(pid))


@needs("torch")
def test_the_manuals_examples_are_right(kdeck):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    files = [write(kdeck, f"example{n}.py", text) for n, text in enumerate(examples)]
    results = run_all(kdeck, files, ["example0:pieces=2", "example1"], status=0)
    assert {result["status"] for result in results.values()} == {"ok"}


@needs("torch")
def test_every_element_type_is_a_view_of_the_workers_memory(kdeck):
    formats = (ROOT / "kernels/common/formats.h").read_text()
    types = re.findall(r'\[TYPE_\w+\] = \{"(\w+)", (\d)', formats)
    text = f"""{HEAD}# kdeck: call f{GATED}
from kdeck_calls import Cpu

def f(x, d):
    for name, size in {types}:
        view = Cpu().tensor(x.data_ptr(), dict(rows=2, columns=3, type=name))
        assert (view.data_ptr(), view.element_size()) == (x.data_ptr(), int(size))
        assert Cpu().tensor(0, dict(rows=0, columns=3, type=name)).shape == (0, 3)
    return gated(x, d)
"""
    assert len(types) >= 7
    run_all(kdeck, [write(kdeck, "types_.py", text)], ["types_", "scalar"], status=0)


@needs("triton")
def test_a_triton_kernel_runs_in_the_interpreter(kdeck):
    peer = (ROOT / "peers/activation_triton.py").read_text()
    text = re.sub("# kdeck: (variant|device) .*", "", peer)
    args = ("--device=cpu", "--python", write(kdeck, "mine.py", text))
    assert kdeck.json("run", "gelu_tanh_and_mul", "3x70,dtype=f16", *args)["status"] == "ok"


@needs("torch")
@pytest.mark.parametrize("family", ["silu_and_mul", "gelu_and_mul", "gelu_tanh_and_mul"])
def test_the_peers_that_are_installed_are_right(kdeck, device, family):
    if device.startswith("cpu"):
        pytest.skip("most peers need a GPU")
    report = kdeck.json("bench", family, "--device", device, "--shape=5x264")
    sides = report["families"][0]["rows"][0]["rivals"]
    assert {side["status"] for side in sides.values()} == {"ok"}, sides
