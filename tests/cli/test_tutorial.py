"""The tutorial's own commands, and the output that it promises."""

import re
import subprocess

from conftest import ROOT


def test_the_tutorial_works_as_written(kdeck, tmp_path):
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text())
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    done = subprocess.run(
        ["bash", "-e", "-c", "".join(text for language, text in blocks if language == "sh")],
        cwd=tmp_path,
        env=kdeck.env | {"PATH": f"{kdeck.program.parent}:{kdeck.env['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for promised in "".join(text for language, text in blocks if not language).splitlines():
        assert promised in done.stdout
    rows = (tmp_path / "tutorial/tuned/kdeck_silu_and_mul_tuned.csv").read_text().splitlines()[1:]
    assert [row.split(",")[2] for row in rows if "my_silu:" in row] == ["1", "16", "64"]
