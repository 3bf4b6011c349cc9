"""A variant's function, bound to the worker's buffers and stream."""

import contextlib
import ctypes
import functools
import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from kdeck_failures import MisuseError
from kdeck_source import Source, load_source

TYPES = {
    "bf16": torch.bfloat16,
    "f16": torch.float16,
    "f32": torch.float32,
    "fp8_e4m3fn": torch.float8_e4m3fn,
    "fp8_e4m3fnuz": torch.float8_e4m3fnuz,
    "int8": torch.int8,
    "int32": torch.int32,
}
Scope = Callable[[], contextlib.AbstractContextManager[Any]]


class Device:
    where: torch.device

    def attach(self, stream: int) -> None:
        torch.set_grad_enabled(False)

    def bytes_at(self, address: int, count: int) -> torch.Tensor:
        raise NotImplementedError

    def new_pool(self) -> Scope:
        """A scope whose allocations stay apart from all others for as long as it is kept."""
        return contextlib.nullcontext

    def finish(self) -> None:
        pass

    def is_usable(self) -> bool:
        """A fault spoils a GPU's context for good."""
        try:
            self.finish()
        except RuntimeError:
            return False
        return True

    def tensor(self, address: int, buffer: dict[str, Any]) -> torch.Tensor:
        """With a storage of its own: torch.compile is wary of inputs that are views of one."""
        shape = (buffer["rows"], buffer["columns"])
        dtype = TYPES[buffer["type"]]
        if 0 in shape:
            return torch.empty(shape, dtype=dtype, device=self.where)
        storage = self.bytes_at(address, shape[0] * shape[1] * dtype.itemsize).untyped_storage()
        return torch.empty(0, dtype=dtype, device=self.where).set_(storage, 0, shape)


class Cpu(Device):
    where = torch.device("cpu")

    def bytes_at(self, address: int, count: int) -> torch.Tensor:
        return torch.frombuffer((ctypes.c_uint8 * count).from_address(address), dtype=torch.uint8)


class Gpu(Device):
    """torch calls a ROCm device "cuda" too."""

    def __init__(self, number: int) -> None:
        self.where = torch.device("cuda", number)

    def attach(self, stream: int) -> None:
        super().attach(stream)
        torch.cuda.set_device(self.where)
        torch.cuda.set_stream(torch.cuda.ExternalStream(stream, self.where))

    def bytes_at(self, address: int, count: int) -> torch.Tensor:
        view = {"shape": (count,), "typestr": "|u1", "data": (address, False), "version": 2}
        return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=view), device=self.where)

    def new_pool(self) -> Scope:
        return functools.partial(torch.cuda.use_mem_pool, torch.cuda.MemPool())

    def finish(self) -> None:
        torch.cuda.synchronize()


def bind(function: Callable[..., Any], name: str, offered: dict[str, Any]) -> Callable[[], Any]:
    """Gives a function the arguments that it names, or all if it takes **keywords."""
    parameters = inspect.signature(function).parameters
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return functools.partial(function, **offered)
    for parameter in parameters.values():
        if parameter.name not in offered and parameter.default is parameter.empty:
            raise MisuseError(
                f"{name} takes '{parameter.name}', but what there is to give is: "
                + ", ".join(offered)
            )
    return functools.partial(function, **{k: v for k, v in offered.items() if k in parameters})


def deliver_results(results: Any, outputs: dict[str, torch.Tensor]) -> None:
    """Copies what a function returned to the outputs: by name from a dict, else in their order."""
    if not isinstance(results, dict):
        listed = results if isinstance(results, tuple | list) else [results]
        results = dict(zip(outputs, listed, strict=False))
    for name, result in results.items():
        if not isinstance(result, torch.Tensor):
            continue
        if name not in outputs:
            raise MisuseError(f"it returned '{name}', but the outputs are: {', '.join(outputs)}")
        output = outputs[name]
        # A conversion here would be work that the timing leaves out.
        if (result.dtype, result.numel()) != (output.dtype, output.numel()):
            raise MisuseError(
                f"it returned {result.dtype} {list(result.shape)} for {name}, "
                f"which is {output.dtype} {list(output.shape)}"
            )
        if result.data_ptr() != output.data_ptr():
            output.copy_(result.reshape(output.shape))


class Call:
    """One step of a plan, as python_step.c describes it."""

    def __init__(self, description: dict[str, Any], device: Device) -> None:
        self.description = description
        self.file: str = description["file"]
        self.device = device
        # A graph replays into memory that torch believes is free again, so nothing else may get it.
        self.pool = device.new_pool()
        self.runs: dict[int, Callable[[], Any]] = {}
        self.outputs: dict[int, dict[str, torch.Tensor]] = {}
        self.results: dict[int, Any] = {}

    @functools.cached_property
    def source(self) -> Source:
        checksums = tuple(self.description["neighbours"].items())
        return load_source(self.file, self.description["text"], checksums)

    def warm_up(self, copy: int, spaces: Any) -> None:
        name, buffers = self.description["function"], self.description["buffers"]
        tensors = {
            buffer["name"]: self.device.tensor(
                (spaces[buffer["space"]] or 0) + buffer["offset"], buffer
            )
            for buffer in buffers
        }
        self.outputs[copy] = {
            buffer["name"]: tensors[buffer["name"]]
            for buffer in buffers
            if buffer["output"] and buffer["rows"]
        }
        run = bind(self.source.function(name), name, tensors | self.description["values"])
        with self.source.in_reach():
            if self.description["prepares"] and not callable(run := run()):
                raise MisuseError(f"{name} must return the function to time, as `prepare` names it")
            deliver_results(run(), self.outputs[copy])
        self.runs[copy] = run
        self.device.finish()

    def enqueue(self, copy: int, deliver: bool) -> None:
        # Each copy keeps its latest result, so new tensors go round and are as cold as the outputs.
        self.results.pop(copy, None)
        with self.pool(), self.source.in_reach():
            self.results[copy] = self.runs[copy]()
            if deliver:
                deliver_results(self.results[copy], self.outputs[copy])

    def release(self) -> None:
        """Not left to the garbage collector, since a pool must not end during a capture."""
        self.results.clear()
        self.runs.clear()
        self.pool = contextlib.nullcontext
