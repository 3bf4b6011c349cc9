import shutil

import pytest

from screens.terminal import Terminal


@pytest.fixture
def shell(kdeck):
    """Opens a terminal with a shell in it."""
    if not shutil.which("tmux"):
        pytest.skip("the screen tests need tmux")
    opened = []

    def open_shell(size=(120, 36), env=None):
        opened.append(Terminal(kdeck, *size, env or {}))
        return opened[-1]

    yield open_shell
    for terminal in opened:
        terminal.close()
        assert "Sanitizer" not in terminal.said() and "runtime error:" not in terminal.said()


@pytest.fixture
def tui(shell):
    """Opens the TUI, and waits until its device is ready."""

    def open_tui(*args, device="cpu", **options):
        terminal = shell(**options)
        terminal.launch("--device", device, *args)
        terminal.wait("Enter run")
        return terminal

    return open_tui


@pytest.fixture
def tables(shell):
    """Opens the TUI on a path, and waits until its tables are read."""

    def open_tables(path, **options):
        terminal = shell(**options)
        terminal.launch("--device", "cpu", path)
        terminal.wait("Conflicts in ")
        return terminal

    return open_tables
