"""Numba's CUDA target, which makes line information only if it is asked to."""

from __future__ import annotations

import functools
import importlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from ..code import Code, Launch, sizes_of
from ..program import Error
from ..recorder import Hook, Module, Recorder, Use
from .request import Request

SPELLINGS = tuple((f"__{name}(", f"cuda.{name}(") for name in ("syncthreads", "syncwarp", "threadfence"))

# An array is passed as meminfo, parent, size, item size and data, and then its shape and its strides.
SIZE, ITEM_SIZE, DATA, SHAPE = 2, 3, 4, 5


def plain_name(mangled: str) -> str:
    """The function's own name. The rest changes with the order of compilation, and a baseline must not."""
    name, rest = mangled, mangled.removeprefix("_ZN")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return name


def code_of(ptx: str) -> Code:
    for entry in Code(ptx).entries():
        ptx = ptx.replace(entry, plain_name(entry))
    package = os.path.dirname(importlib.import_module("numba.cuda").__path__[0])
    is_own = re.search(rf'\.file\s+1\s+"{re.escape(package)}/', ptx)
    return Code(ptx, spellings=SPELLINGS, owner="Numba" if is_own else None)


def with_lines(original: Any, *args: Any, **named: Any) -> Any:
    return original(*args, **{**named, "lineinfo": not named.get("debug")})


@contextmanager
def compiling_for(capability: tuple[int, int]) -> Iterator[None]:
    """A device function takes neither its line information nor its architecture from the kernel that calls it."""
    dispatcher: Any = importlib.import_module("numba.cuda.dispatcher")
    originals = dispatcher.compile_cuda, dispatcher.get_current_device
    dispatcher.compile_cuda = functools.partial(with_lines, dispatcher.compile_cuda)
    if not importlib.import_module("numba.cuda").is_available():
        dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=capability)
    try:
        yield
    finally:
        dispatcher.compile_cuda, dispatcher.get_current_device = originals


def codes_of(kernel: Any, request: Request) -> list[Code]:
    if not hasattr(kernel, "py_func"):
        return []
    signatures = list(kernel.overloads) if request.signature is None else [request.signature]
    if not signatures:
        raise Error(f"{kernel.__name__} has not been compiled: launch it first, or give a signature")
    chosen = kernel.targetoptions
    options = {key: chosen[key] for key in ("fastmath", "launch_bounds") if chosen.get(key)}
    capability = divmod(request.capability, 10)
    compile_ptx = functools.partial(importlib.import_module("numba.cuda").compile_ptx, cc=capability, **options)
    with compiling_for(capability):
        return [code_of(compile_ptx(kernel.py_func, signature, lineinfo=True)[0]) for signature in signatures]


def launch_of(grid: Any, block: Any, shared: int, words: Sequence[Any], spans: list[tuple[Any, int, int]]) -> Launch:
    """`words` are the parameters, and `spans` says which of them an argument of which type became."""
    types = importlib.import_module("numba.cuda.dispatcher").types
    params: list[tuple[int, int]] = []
    buffers = []

    def number(index: int) -> int:
        return int(getattr(words[index], "value", words[index]))

    for kind, start, end in spans:
        if isinstance(kind, (types.Integer, types.Boolean)) and end == start + 1:
            params.append((start, number(start)))
        elif isinstance(kind, types.Array) and end == start + SHAPE + 2 * kind.ndim:
            params += ((start + at, number(start + at)) for at in (SIZE, ITEM_SIZE, *range(SHAPE, end - start)))
            layout = [number(index) for index in range(start + SHAPE, end)]
            shape, strides = layout[: kind.ndim], layout[kind.ndim :]
            if all(shape) and all(stride >= 0 for stride in strides):
                last = sum((size - 1) * stride for size, stride in zip(shape, strides))
                buffers.append((start + DATA, last + number(start + ITEM_SIZE)))
    return Launch(sizes_of(block), sizes_of(grid), (), int(shared), tuple(params), tuple(buffers))


@functools.lru_cache(maxsize=None)
def module_of(ptx: str) -> Module:
    return Module(functools.partial(code_of, ptx))


def watch_compiler(recorder: Recorder, compiler: Any) -> None:
    recorder.wrap(compiler, "compile_cuda", with_lines)


def watch_libraries(recorder: Recorder, codegen: Any) -> None:
    def on_ptx(original: Any, *args: Any, **named: Any) -> Any:
        ptx = original(*args, **named)
        with recorder.guarded("read a Numba kernel"):
            whole = ptx if isinstance(ptx, str) else "\n".join(ptx)
            if ".entry" in whole:
                recorder.note(Use(module_of(whole)))
        return ptx

    library = codegen.CUDACodeLibrary
    recorder.wrap(library, "get_asm_strs" if hasattr(library, "get_asm_strs") else "get_asm_str", on_ptx)


def watch_dispatcher(recorder: Recorder, dispatcher: Any) -> None:
    current = threading.local()

    def on_argument(original: Any, kernel: Any, kind: Any, value: Any, stream: Any, writes: Any, words: Any) -> None:
        start = len(words)
        original(kernel, kind, value, stream, writes, words)
        current.words = words
        vars(current).setdefault("spans", []).append((kind, start, len(words)))

    def on_launch(original: Any, kernel: Any, args: Any, grid: Any, block: Any, stream: Any, shared: int) -> Any:
        current.words, current.spans = [], []
        result = original(kernel, args, grid, block, stream, shared)
        with recorder.guarded("read a Numba launch"):
            if "ptxlint_module" not in vars(kernel):
                kernel.ptxlint_module = module_of(kernel.library.get_asm_str())
            launch = launch_of(grid, block, shared, current.words, current.spans)
            recorder.note(Use(kernel.ptxlint_module, plain_name(kernel.entry_name), launch))
        return result

    recorder.wrap(dispatcher, "compile_cuda", with_lines)
    # What an earlier run stored on disk has no line information.
    recorder.wrap(dispatcher.CUDACache, "load_overload", lambda *args: None)
    recorder.wrap(dispatcher._Kernel, "_prepare_args", on_argument)
    recorder.wrap(dispatcher._Kernel, "launch", on_launch)


HOOKS: dict[str, Hook] = {
    "numba.cuda.codegen": watch_libraries,
    "numba.cuda.compiler": watch_compiler,
    "numba.cuda.dispatcher": watch_dispatcher,
}
