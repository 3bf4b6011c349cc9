"""Runs a worker library inside Python, and the Python steps of its plans.

Usage: kdeck_host.py LIBRARY DEVICE
"""

import ctypes
import faulthandler
import json
import os
import sys
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

from kdeck_failures import Outcome, Watchdog, die, explain

if TYPE_CHECKING:
    from kdeck_calls import Call, Device


class Action(IntEnum):
    """HostAction of worker.h."""

    WARM_UP = 0
    RUN = 1
    DELIVER = 2
    RELEASE = 3


class Step(ctypes.Structure):
    """HostStep of worker.h."""

    _fields_ = (
        ("action", ctypes.c_int),
        ("copy", ctypes.c_int),
        ("call", ctypes.c_void_p),
        ("spaces", ctypes.POINTER(ctypes.c_void_p)),
        ("stream", ctypes.c_void_p),
        ("hang_limit_s", ctypes.c_double),
        ("message", ctypes.c_char_p),
    )


class Host:
    def __init__(self, device: "Device", new_call: "Callable[..., Call]") -> None:
        self.device = device
        self.new_call = new_call
        self.calls: dict[int, Call] = {}
        self.message = b""

    def warm_up(self, step: Step) -> None:
        if step.call not in self.calls:
            faulthandler.enable(all_threads=False)
            self.device.attach(step.stream)
            description = json.loads(ctypes.string_at(step.call))
            self.calls[step.call] = self.new_call(description, self.device)
        call = self.calls[step.call]
        with Watchdog(call.file, step.hang_limit_s):
            call.warm_up(step.copy, step.spaces)

    def perform(self, step: Step) -> None:
        if step.action == Action.WARM_UP:
            self.warm_up(step)
        elif step.action != Action.RELEASE:
            self.calls[step.call].enqueue(step.copy, deliver=step.action == Action.DELIVER)
        elif step.call in self.calls:
            self.calls.pop(step.call).release()

    def __call__(self, address: int) -> Outcome:
        step = Step.from_address(address)
        try:
            self.perform(step)
        except BaseException as error:
            file = json.loads(ctypes.string_at(step.call))["file"]
            outcome, message = explain(error, file)
            if step.action == Action.WARM_UP and not self.device.is_usable():
                die(message)
            step.message = self.message = message.encode(errors="replace")
            return outcome
        return Outcome.DONE


def refuse_two_hip_runtimes() -> None:
    """The stream of one runtime means nothing to another."""
    lines = Path("/proc/self/maps").read_text().splitlines()
    runtimes = sorted({line.split(maxsplit=5)[-1] for line in lines if "/libamdhip64" in line})
    if len(runtimes) > 1:
        die(
            f"torch and kdeck use different HIP runtimes ({' and '.join(runtimes)}); "
            "install the torch that was built for this ROCm"
        )


def main(library_path: str, device_id: str) -> None:
    kind, _, number = device_id.partition(":")
    if kind == "cpu":
        os.environ["TRITON_INTERPRET"] = "1"
    # Standard output is the protocol's, and an import may print.
    replies = os.dup(1)
    os.dup2(2, 1)
    # torch comes first, so that the worker binds to the GPU runtime that torch brings along.
    try:
        from kdeck_calls import Call, Cpu, Gpu
    except Exception as error:
        die(f"torch does not load in {sys.executable}: {error}")
    sys.stdout.flush()
    os.dup2(replies, 1)
    os.close(replies)

    # Global, because the CPU device's kernels call into the library.
    library = ctypes.CDLL(library_path, ctypes.RTLD_GLOBAL)
    refuse_two_hip_runtimes()
    host = Host(Cpu() if kind == "cpu" else Gpu(int(number)), Call)
    library.kdeck_worker_serve(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(host))


if __name__ == "__main__":
    main(*sys.argv[1:])
