"""Emits a tuned family, builds it apart from kdeck, verifies it and times it on the GPU.

    python3 tests/bench/emit_check.py silu_and_mul [--kernel FILE] [--family FILE] [--gfx GPU]

It reads the winners from $KDECK_DB, needs kdeck and nvcc or hipcc on the PATH, and fails if a
result is wrong or takes more than --slack longer than it did in kdeck.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HARNESS = Path(__file__).resolve().with_suffix(".hip")
# The cache that HIP does not report: MI300's and MI350's, behind the L2.
AMD_LAST_LEVEL_BYTES = 256 << 20


class Reference:
    """kdeck's reference process, which writes a shape's inputs and expected outputs to a file."""

    def __init__(self, kdeck, env=None):
        program = Path(kdeck).resolve().parent.parent / "lib/kdeck/kdeck-reference"
        self.process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
        )

    def ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply


def shape_text(shape):
    return ",".join(f"{name}={value}" for name, value in shape.items())


def write_case(reference, emitted, library, shape, path):
    """Writes the shape's file, and returns its row of cases.inc."""
    name = emitted["function"]
    buffers = reference.ask(
        op="describe",
        family=emitted["family"],
        library=library,
        shape=shape_text(shape),
        target=emitted["target"],
        seed=7,
    )["buffers"]
    with path.open("wb") as file:  # sparse, and more than enough
        file.truncate(sum(10 * each["rows"] * each["columns"] + (1 << 16) for each in buffers))
        laid = reference.ask(op="compute", memory=str(path))
        file.truncate(laid["reference_bytes"])
    places = {each["name"]: at for each, at in zip(buffers, laid["offsets"], strict=True)}
    values = [
        f"{name}_{field}_{value}".upper() if isinstance(value, str) else str(value)
        for field, value in shape.items()
    ]
    pointers = [
        f"image + {places[each][0]}" if each in places else "nullptr" for each in emitted["buffers"]
    ]
    outputs = [
        "{{{}, {}, {}, {}, {}}}".format(
            each["type"], each["rows"] * each["columns"], *places[each["name"]]
        )
        for each in buffers
        if each["role"]
    ]
    return (
        f'{{"{path}", {laid["image_bytes"]}, {laid["bytes_read"] + laid["bytes_written"]}, '
        "[](char *image, void *workspace, void *stream) { "
        f"return {name}({{{', '.join(values)}}}, {', '.join(pointers)}, workspace, stream); }}, "
        f"{{{', '.join(outputs)}}}}},"
    )


def write_cases(kdeck, emitted, folder, family_file=None, env=None):
    reference = Reference(kdeck, env)
    with reference.process:
        library = ""
        if family_file:
            library = reference.ask(op="load", file=str(Path(family_file).resolve()))["library"]
        rows = [
            write_case(reference, emitted, library, each["shape"], folder / f"case{number}")
            for number, each in enumerate(emitted["shapes"])
        ]
    name = emitted["function"]
    nulls = ", nullptr" * (len(emitted["buffers"]) + 2)
    lines = [
        f'#include "{name}.h"',
        f"#define WORKSPACE_BYTES {name.upper()}_WORKSPACE_BYTES",
        f"static int call_untuned() {{ return {name}({{-1}}{nulls}); }}",
        "static const std::vector<Case> cases = {",
        *rows,
        "};",
    ]
    (folder / "cases.inc").write_text("\n".join(lines) + "\n")


def build(emitted, folder, compiler):
    """Builds with the very command that kdeck printed, and the harness beside it."""
    command = next(shlex.split(line) for line in emitted["build"] if line.startswith(compiler))
    last_level = AMD_LAST_LEVEL_BYTES if compiler == "hipcc" else 0
    harness = [*command[:-1], HARNESS, "-I.", "-DTIMED", f"-DLAST_LEVEL_BYTES={last_level}"]
    jobs = [subprocess.Popen(each, cwd=folder) for each in (command, harness)]
    if any([job.wait() for job in jobs]):  # noqa: C419 - waits for both
        raise RuntimeError(f"{compiler} failed")
    objects = [emitted["function"] + ".o", "emit_check.o"]
    subprocess.run([compiler, *objects, "-o", "emit_check"], cwd=folder, check=True)


def run(folder):
    """The faults and the time of each shape."""
    output = subprocess.check_output([folder / "emit_check"], text=True)
    return [(int(line.split()[0]), float(line.split()[1])) for line in output.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    parser.add_argument("--family")
    parser.add_argument("--slack", type=float, default=0.1)
    options, others = parser.parse_known_args()
    others += ["--family", options.family] if options.family else []
    kdeck = shutil.which("kdeck")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [kdeck, "emit", options.name, "-o", folder, "--json", *others]
        emitted = json.loads(subprocess.check_output(command))
        write_cases(kdeck, emitted, folder, options.family)
        build(emitted, folder, "nvcc" if emitted["target"]["gfx"].startswith("sm_") else "hipcc")
        outcomes = run(folder)
    failed = False
    for winner, (faults, time_us) in zip(emitted["shapes"], outcomes, strict=True):
        ratio = time_us / winner["time_us"]
        verdict = f"{faults} FAULTS" if faults else "SLOW" if ratio > 1 + options.slack else "ok"
        failed |= verdict != "ok"
        print(
            f"{options.name} {shape_text(winner['shape'])} {winner['config']}: in kdeck "
            f"{winner['time_us']:.3f} us, emitted {time_us:.3f} us, ratio {ratio:.3f}, {verdict}"
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
