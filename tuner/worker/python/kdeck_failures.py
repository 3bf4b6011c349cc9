"""Words for what goes wrong in a variant's Python code."""

import os
import re
import sys
import threading
import traceback
from enum import IntEnum
from typing import NoReturn

HUNG_STATUS = 124  # as tuner/child.c expects
TICK_S = 0.1
LONGEST_CAUSE = 1500
# While any frame lies in such a file, the time is a compiler's or an import's.
COMPILERS = re.compile(
    r"importlib|/subprocess\.py|cpp_extension|/jit/|/_dynamo/convert_frame|/_inductor/"
    r"|/triton/(compiler/|runtime/(autotuner|build))"
)
# By name, since their packages may be absent.
UNSUPPORTED = {"NotImplementedError", "ModuleNotFoundError", "OutOfResources", "OutOfMemoryError"}
COMPILE_ERRORS = {"SyntaxError", "CompilationError", "TorchDynamoException"}


class Outcome(IntEnum):
    """HostOutcome of worker.h."""

    DONE = 0
    UNSUPPORTED = 1
    COMPILE_ERROR = 2
    RAISED = 3


class MisuseError(Exception):
    """A function that does not fit its declaration or its family."""


def die(message: str, status: int = 1) -> NoReturn:
    os.ftruncate(2, 0)  # of what the process has printed, only this explains its end
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


def locate(frames: traceback.StackSummary, file: str) -> str:
    """The innermost line in the variant's file or in a module beside it."""
    for frame in reversed(frames):
        if frame.filename == file or os.path.dirname(frame.filename) == os.path.dirname(file):
            return f"{frame.filename}:{frame.lineno}"
    return file


def cause_of(error: BaseException) -> str:
    """With what went wrong on the first line, and without torch's standing advice."""
    text = str(error).strip()
    if re.match("(CUDA|HIP) error", text):
        return text.splitlines()[0]
    # Triton starts with a quotation of the kernel.
    gist = getattr(error, "error_message", None)
    return f"{gist}\n{text.removesuffix(gist).strip()}" if isinstance(gist, str) else text


def explain(error: BaseException, file: str) -> tuple[Outcome, str]:
    place = locate(traceback.extract_tb(error.__traceback__), file)
    cause = cause_of(error)
    if isinstance(error, SyntaxError):
        place, cause = f"{error.filename}:{error.lineno}", error.msg
    if not isinstance(error, MisuseError):
        cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
    kinds = {kind.__name__ for kind in type(error).__mro__}
    outcome = Outcome.RAISED
    if kinds & UNSUPPORTED:
        outcome = Outcome.UNSUPPORTED
    elif kinds & COMPILE_ERRORS or isinstance(error, MisuseError):
        outcome = Outcome.COMPILE_ERROR
    return outcome, f"{place}: {cause[:LONGEST_CAUSE]}"


class Watchdog(threading.Thread):
    """Ends the process if a first call outlasts the limit, not counting time spent compiling."""

    def __init__(self, file: str, limit_s: float) -> None:
        super().__init__(daemon=True)
        self.file = file
        self.limit_s = limit_s
        self.watched = threading.get_ident()
        self.finished = threading.Event()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.finished.set()

    def run(self) -> None:
        spent_s = 0.0
        while not self.finished.wait(TICK_S):
            frames = traceback.extract_stack(sys._current_frames()[self.watched])
            files = {frame.filename for frame in frames} - {self.file}
            if not any(map(COMPILERS.search, files)):
                spent_s += TICK_S
            if spent_s > self.limit_s:
                place = locate(frames, self.file)
                what = "its kernels are" if place == self.file else "it is"
                die(f"{place}: {what} still running after {self.limit_s:.3g} s", HUNG_STATUS)
