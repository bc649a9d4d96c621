"""The process's one instance of the kernel, whose interface is in docs/kernel.md."""

import ctypes
import json
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import wasmtime

from ._errors import LoopbrakeError

VERSION = 1

#: The export that frees something in the kernel, and that thing's number.
Handle = tuple[str, int]


def _engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    # Neither threads nor Mach ports survive a fork.
    config.parallel_compilation = False
    config.macos_use_mach_ports = False
    # The kernel reports an error by a trap. As a signal, that would be fatal in a server that
    # installs handlers of its own afterwards, as `faulthandler.enable()` does.
    config.signals_based_traps = False
    config.memory_may_move = False
    return wasmtime.Engine(config)


class Kernel:
    def __init__(self) -> None:
        engine = _engine()
        self._store = wasmtime.Store(engine)
        try:
            module = wasmtime.Module(engine, (files("loopbrake") / "kernel.wasm").read_bytes())
            exports = wasmtime.Instance(self._store, module, []).exports(self._store)
        except (OSError, wasmtime.WasmtimeError) as error:
            raise LoopbrakeError("NO_WASM", f"the kernel could not be loaded: {error}") from error
        self._exports: dict[str, Any] = dict(exports)
        self._base = ctypes.addressof(self._exports["memory"].data_ptr(self._store).contents)
        if (version := self.call("version")) != VERSION:
            raise LoopbrakeError("NO_WASM", f"the kernel has version {version}, not {VERSION}")

    def call(self, name: str, *arguments: float) -> int:
        try:
            result: int = self._exports[name](self._store, *arguments)
        except wasmtime.Trap:
            if address := self.call("lastError"):
                raise LoopbrakeError(**self._read(address)) from None
            raise
        return result

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(self._locate(address), data, len(data))

    def give(self, data: bytes) -> int:
        """Makes `data` the input of the next call, and returns its length."""
        self.write(self.call("input", len(data)), data)
        return len(data)

    def take_findings(self) -> list[dict[str, Any]]:
        return [self._read(address) for address in iter(lambda: self.call("nextFinding"), 0)]

    def _read(self, address: int) -> Any:
        return json.loads(ctypes.string_at(self._locate(address)).decode(errors="replace"))

    def _locate(self, address: int) -> int:
        # wasmtime hands an unsigned result over as a signed one.
        return self._base + address % 2**32


_lock = threading.RLock()
_unused: deque[Handle] = deque()

if hasattr(os, "register_at_fork"):
    # A child must not inherit a kernel that another thread was half way through.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )

_load = cache(Kernel)


@contextmanager
def turn() -> Iterator[Kernel]:
    """Lends the kernel to one thread, for calls that belong together. Callbacks run outside it."""
    with _lock:
        kernel = _load()
        while _unused:
            kernel.call(*_unused.popleft())
        yield kernel


def discard(handles: list[Handle]) -> None:
    """Frees them at the next turn, since the garbage collector may call this during one."""
    _unused.extend(handles)
