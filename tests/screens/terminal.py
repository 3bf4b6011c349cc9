"""The real program in a real terminal: a tmux server of its own, read as a user would see it."""

import re
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_S = 60


class Terminal:
    """An interactive shell, so that job control and what kdeck leaves behind can be seen."""

    def __init__(self, kdeck, width, height, env):
        self.kdeck = kdeck
        self.errors = kdeck.folder / "stderr"
        # A socket's path must be short, which pytest's folders are not.
        self.sockets = Path(tempfile.mkdtemp(prefix="kdeck"))
        settings = {"PS1": "$ ", "TERM": "screen-256color", "NO_COLOR": ""} | env
        shell = ["env", *(f"{name}={value}" for name, value in settings.items())]
        shell += ["bash", "--norc", "--noediting", "+o", "history"]
        self.tmux("new", "-d", "-x", width, "-y", height, "-c", kdeck.folder, *shell)

    def tmux(self, *args):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.sockets / "socket", *map(str, args)]
        done = subprocess.run(
            command, env=self.kdeck.env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def close(self):
        """Quits in good order first, since only then are leaks reported."""

        def has_quit():
            if self.state("alternate_on") == "1":
                self.press("C-c")
            return self.state("pane_current_command") != "kdeck"

        try:
            self.until(has_quit, "kdeck to quit")
        finally:
            self.tmux("kill-server")
            shutil.rmtree(self.sockets)

    def launch(self, *args):
        command = shlex.join(map(str, [self.kdeck.program, *args]))
        self.enter(f"{command} 2>>stderr")

    def press(self, *keys):
        for key in keys:
            if key == "Escape":
                # Only the pause after it tells Esc from the start of a key's sequence.
                self.tmux("send-keys", key, ";", "run-shell", "-d", "0.05")
            else:
                self.tmux("send-keys", key)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def enter(self, text):
        self.type(text + "\r")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def state(self, name):
        return self.tmux("display", "-p", f"#{{{name}}}").strip()

    def until(self, probe, what):
        deadline = time.monotonic() + PATIENCE_S
        while not (found := probe()):
            assert time.monotonic() < deadline, f"waited for {what}:\n{self.screen()}{self.said()}"
            time.sleep(0.02)
        return found

    def wait(self, pattern):
        return self.until(lambda: re.search(pattern, self.screen(), re.MULTILINE), pattern)

    def wait_gone(self, pattern):
        self.until(lambda: not re.search(pattern, self.screen(), re.MULTILINE), f"no {pattern}")

    def locate(self, pattern):
        found = self.wait(pattern)
        before = found.string[: found.start()].split("\n")
        return len(before[-1]) + 1, len(before)

    def mouse(self, pattern, button=0, times=1):
        x, y = self.locate(pattern)
        place = chr(32 + x) + chr(32 + y)
        release = f"\033[M{chr(32 + 3)}{place}" if button == 0 else ""
        self.type(f"\033[M{chr(32 + button)}{place}{release}" * times)

    def said(self):
        return self.errors.read_text() if self.errors.exists() else ""

    def pid(self):
        shell = self.state("pane_pid")
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0])

    def status(self):
        """Waits for the shell, checks that the terminal is as it was, and gives the exit status."""
        self.until(lambda: self.state("pane_current_command") == "bash", "the shell")
        self.enter('echo "status=$? $(stty -a | grep -cE -- "-(icanon|echo|isig) ")="')
        status, raw_modes = self.wait(r"status=(\d+) (\d+)=").groups()
        assert raw_modes == "0"
        flags = ["alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag"]
        assert [self.state(flag) for flag in flags] == ["0", "0", "0", "1"]
        self.enter(r"printf '\033[H\033[J'")
        self.wait_gone("status=")
        return int(status)
