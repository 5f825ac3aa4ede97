"""CuPy, which keeps only machine code, so its sources are compiled once more, to PTX."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import importlib
import inspect
import itertools
import numbers
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..code import Code, Launch, sizes_of
from ..program import Error
from ..recorder import Hook, Module, Recorder, Use
from .origins import origins_of, traced
from .request import Request

SOURCE_NAME = "cupy_kernel.cu"


def code_of(source: str, options: Sequence[str], arch: object, backend: str, names: Any, jitify: object) -> Code:
    compiler = importlib.import_module("cupy.cuda.compiler")
    options = (*(option for option in options if option not in ("-G", "--device-debug", "-dlto")), "-lineinfo")
    try:
        if backend == "nvcc":
            ptx = compiler.compile_using_nvcc(source, options, arch, SOURCE_NAME, code_type="ptx")
        else:
            options, headers = (*options, f"-arch=compute_{arch}"), [(), ()]
            if jitify or "-DCUPY_USE_JITIFY" in options:
                options, *headers = compiler._jitify_prep(source, options, SOURCE_NAME)
            else:
                options += ("--device-as-default-execution-space",)
            ptx, _ = compiler._NVRTCProgram(source, SOURCE_NAME, *headers, name_expressions=names).compile(options)
    except compiler.CompileException as error:
        raise Error(f"CuPy could not compile to PTX:\n{error}") from error
    code = traced(ptx.rstrip(b"\0").decode(errors="surrogateescape"), SOURCE_NAME, source)
    is_own = all(re.match(r"(_Z\d+)?cupyx?_", entry) for entry in code.entries()) and not origins_of(source)
    return dataclasses.replace(code, owner="CuPy" if is_own else None)


def codes_of(kernel: Any, request: Request) -> list[Code]:
    cupy = importlib.import_module("cupy")
    if not isinstance(kernel, (cupy.RawKernel, cupy.RawModule)):
        return []
    # A kernel shows some of its fields only to pickle.
    is_kernel = isinstance(kernel, cupy.RawKernel)
    state = kernel.__getstate__() if is_kernel else {"name_expressions": kernel.name_expressions}
    if kernel.code is None:
        code = Code(Path(kernel.file_path).read_text(errors="surrogateescape"))
    else:
        options = cupy._core.core.assemble_cupy_compiler_options(kernel.options)
        arch = (request.arch or str(request.capability)).removeprefix("sm_")
        code = code_of(kernel.code, options, arch, kernel.backend, state["name_expressions"], state.get("jitify"))
    return [dataclasses.replace(code, entry=state.get("name"))]


def integers_in(value: Any) -> Iterator[tuple[int, int]]:
    """The integers that CuPy passes for an argument, by their offsets in it."""
    cupy = importlib.import_module("cupy")
    if isinstance(value, cupy.ndarray):  # a CArray; a kernel that takes a pointer gets only its first word
        yield from zip(itertools.count(8, 8), (value.size, *value.shape, *value.strides))
    elif isinstance(value, cupy._core._carray.Indexer):
        yield from zip(itertools.count(0, 8), (value.size, *value.shape))
    elif isinstance(value, cupy._core._scalar.CScalar) and hasattr(value, "descr") and value.descr.kind in "biu":
        content = ctypes.string_at(value.ptr, value.descr.itemsize)
        yield 0, int.from_bytes(content, sys.byteorder, signed=value.descr.kind == "i")
    elif isinstance(value, numbers.Integral):
        yield 0, int(value)


def bytes_behind(value: Any) -> int:
    """Or 0. A view may be given for the sake of its address, so its base counts, and must not begin before it."""
    array = importlib.import_module("cupy").ndarray
    if not isinstance(value, array):
        return 0
    whole = value.base if isinstance(value.base, array) else value
    is_dense = whole.flags.c_contiguous or whole.flags.f_contiguous
    return int(whole.nbytes) if is_dense and whole.data.ptr == value.data.ptr else 0


def launch_of(grid: Any, block: Any, args: Sequence[Any], shared: int) -> Launch:
    params = [(f"{index}+{at}", number) for index, value in enumerate(args) for at, number in integers_in(value)]
    buffers = [(index, size) for index, size in enumerate(map(bytes_behind, args)) if size]
    grid, block = (tuple(max(size, 1) for size in sizes_of(shape)[:3]) for shape in (grid, block))  # as CuPy does
    return Launch(block, grid, (), int(shared), tuple(params), tuple(buffers))


def watched_module_class(recorder: Recorder, function: Any) -> type:
    """CuPy's classes are compiled and cannot be patched, but they call the methods of subclasses."""

    class WatchedFunction(function.Function):  # type: ignore[misc]
        def __call__(self, grid: Any, block: Any, args: Any, shared_mem: int = 0, *rest: Any, **named: Any) -> None:
            super().__call__(grid, block, args, shared_mem, *rest, **named)
            with recorder.guarded("read a CuPy launch"):
                recorder.note(Use(self.recorded, self.entry, launch_of(grid, block, args, shared_mem)))

        def linear_launch(
            self, size: int, args: Any, shared_mem: int = 0, block_max_size: int = 128, *rest: Any, **named: Any
        ) -> None:
            super().linear_launch(size, args, shared_mem, block_max_size, *rest, **named)
            with recorder.guarded("read a CuPy launch"):
                launch = launch_of(-(-size // block_max_size), min(size, block_max_size), args, shared_mem)
                recorder.note(Use(self.recorded, self.entry, launch))

    class WatchedModule(function.Module):  # type: ignore[misc]
        recorded: Module | None = None

        def get_function(self, name: str | bytes) -> Any:
            if not self.recorded:
                return super().get_function(name)
            entry = name.decode() if isinstance(name, bytes) else name
            watched = WatchedFunction(self, entry)
            watched.recorded, watched.entry = self.recorded, entry
            return watched

    return WatchedModule


def watch(recorder: Recorder, compiler: Any) -> None:
    if compiler.runtime.is_hip:
        return
    module_class = watched_module_class(recorder, compiler.function)

    def on_compile(original: Any, *args: Any, **named: Any) -> Any:
        compiled = original(*args, **named)
        with recorder.guarded("read a CuPy kernel"):
            if isinstance(compiled, module_class):
                call = inspect.signature(original).bind(*args, **named)
                call.apply_defaults()
                keys = ("source", "options", "arch", "backend", "name_expressions", "jitify")
                source, options, arch, backend, names, jitify = (call.arguments[key] for key in keys)
                arch = arch or compiler._get_arch()
                module = Module(functools.partial(code_of, source, options, arch, backend, names, jitify))
                setattr(compiled, "recorded", module)
                recorder.note(Use(module))
        return compiled

    recorder.replace(compiler, "function", SimpleNamespace(**{**vars(compiler.function), "Module": module_class}))
    recorder.wrap(compiler, "_compile_module_with_cache", on_compile)


HOOKS: dict[str, Hook] = {"cupy.cuda.compiler": watch}
