"""One version of a variant's file, loaded with its own versions of the modules beside it."""

import contextlib
import functools
import importlib
import itertools
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from kdeck_failures import MisuseError

numbers = itertools.count()


class Source:
    def __init__(self, file: str, text: str, neighbours: list[str]) -> None:
        """Runs the text that was hashed, whatever the file holds by now."""
        self.folder = os.path.dirname(file)
        self.neighbour_names = neighbours
        self.neighbours: dict[str, ModuleType] = {}
        self.module = ModuleType(f"kdeck_file_{next(numbers)}")
        self.module.__file__ = file
        sys.modules[self.module.__name__] = self.module
        # Triton reads a kernel's source from here.
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        # Bytecode goes by a file's size and the second of its saving, so it can hide a quick edit.
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        with self.in_reach():
            exec(compile(text, file, "exec"), vars(self.module))

    @contextlib.contextmanager
    def in_reach(self) -> Iterator[None]:
        """Another file, or a later version of this one, may mean other modules by these names."""
        sys.path.insert(0, self.folder)
        sys.modules.update(self.neighbours)
        try:
            yield
        finally:
            sys.path.remove(self.folder)
            for name in self.neighbour_names:
                if str(getattr(sys.modules.get(name), "__file__", "")).startswith(self.folder):
                    self.neighbours[name] = sys.modules.pop(name)

    def function(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] | None = getattr(self.module, name, None)
        if not callable(function):
            raise MisuseError(f"there is no function named {name}")
        return function


@functools.cache
def load_source(file: str, text: str, checksums: tuple[tuple[str, str], ...]) -> Source:
    """Each version is loaded once, which keeps what its kernels have compiled."""
    return Source(file, text, [name for name, _ in checksums])
