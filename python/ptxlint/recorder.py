"""What the libraries compile and launch, as their hooks tell of it."""

from __future__ import annotations

import functools
import importlib.abc
import inspect
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .code import Code, Launch
from .results import Position

# A loop that passes its counter makes every launch a new one.
LAUNCHES_FOR_A_KERNEL = 8

PASSED_OVER = ("ptxlint", "triton", "numba", "numba_cuda", "cupy", "cupyx", "contextlib")

Hook = Callable[["Recorder", Any], None]

_is_unrecorded = ContextVar("is_unrecorded", default=False)


@contextmanager
def unrecorded() -> Iterator[None]:
    """For what is compiled only to be checked."""
    token = _is_unrecorded.set(True)
    try:
        yield
    finally:
        _is_unrecorded.reset(token)


class Module:
    """Something that was compiled. Its PTX is made when it is first wanted, since that can take a compiler."""

    def __init__(self, make_code: Callable[[], Code]) -> None:
        self.code = functools.lru_cache(maxsize=None)(make_code)


@dataclass(frozen=True)
class Use:
    """The launch of one kernel, or with no `launch`, a compilation."""

    module: Module
    entry: str | None = None
    launch: Launch | None = None


@dataclass
class Log:
    sites: dict[Use, Position] = field(default_factory=dict)
    launch_counts: Counter[tuple[Module, str | None]] = field(default_factory=Counter)
    launches_left_out: int = 0
    failures: list[str] = field(default_factory=list)


class Recorder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._log = Log()
        self._originals: list[tuple[object, str, object]] = []
        self._finder: ImportWatcher | None = None

    def start(self, hooks: Mapping[str, Hook]) -> None:
        """Imports nothing: a project may have to set a library's variables first, or may not use it at all."""

        def attach(module: ModuleType) -> None:
            with self.guarded(f"watch {module.__name__}"):
                hooks[module.__name__](self, module)

        for name in hooks.keys() & sys.modules.keys():
            attach(sys.modules[name])
        self._finder = ImportWatcher(frozenset(hooks), attach)
        sys.meta_path.insert(0, self._finder)

    def stop(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self._finder]
        while self._originals:
            setattr(*self._originals.pop())

    def replace(self, owner: object, name: str, replacement: object) -> None:
        self._originals.append((owner, name, getattr(owner, name)))
        setattr(owner, name, replacement)

    def wrap(self, owner: object, name: str, wrapper: Callable[..., object]) -> None:
        """The wrapper gets the original as its first argument."""
        original = getattr(owner, name)
        self.replace(owner, name, functools.wraps(original)(lambda *args, **named: wrapper(original, *args, **named)))

    @contextmanager
    def guarded(self, task: str) -> Iterator[None]:
        """Hooks rest on a library's internals. If those have changed, that is reported and the library goes on."""
        try:
            yield
        except Exception as error:
            with self._lock:
                failure = f"could not {task}: {error!r}"
                self._log.failures += [failure] * (failure not in self._log.failures)

    def note(self, use: Use) -> None:
        with self._lock:
            log, kernel = self._log, (use.module, use.entry)
            if use in log.sites or _is_unrecorded.get():
                return
            if log.launch_counts[kernel] >= LAUNCHES_FOR_A_KERNEL:
                log.launches_left_out += 1
                return
            log.launch_counts[kernel] += 1
            log.sites[use] = calling_line()

    def take(self) -> Log:
        """All since the last time."""
        with self._lock:
            log, self._log = self._log, Log()
        return log


def calling_line() -> Position:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in PASSED_OVER:
        frame = frame.f_back
    return Position(frame.f_code.co_filename, frame.f_lineno, 0, None) if frame else Position("<unknown>", 0, 0, None)


class ImportWatcher(importlib.abc.MetaPathFinder):
    """Calls back as soon as one of the named modules has been imported."""

    def __init__(self, names: frozenset[str], on_import: Callable[[ModuleType], None]) -> None:
        self.names, self.on_import = names, on_import

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = WatchedLoader(spec.loader, self.on_import)
        return spec


class WatchedLoader(importlib.abc.Loader):
    def __init__(self, loader: importlib.abc.Loader, on_import: Callable[[ModuleType], None]) -> None:
        self.loader, self.on_import = loader, on_import

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self.loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        self.on_import(module)
