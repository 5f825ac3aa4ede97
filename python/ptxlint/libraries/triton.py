"""Triton, which keeps the PTX of what it compiles, with line information."""

from __future__ import annotations

import functools
import importlib
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..code import Code, Launch, ptx_string, sizes_of
from ..program import Error
from ..recorder import Hook, Module, Recorder, Use
from .request import Request

WARP_SIZE = 32
SPELLINGS = (("__syncthreads()", "tl.debug_barrier()"),)


def code_of(compiled: Any) -> Code:
    if "ptx" not in compiled.asm:
        raise Error(f"Triton kept no PTX of {compiled.name}: is it for another maker's GPU, or stored as binary only?")
    ptx = compiled.asm["ptx"]
    if hasattr(compiled.src, "fn"):
        # Triton's cache goes by a kernel's text, so the PTX may name a copy of the file that is long gone.
        file = ptx_string(compiled.src.fn.fn.__code__.co_filename)
        ptx = re.sub(r'(?m)^(\s*\.file\s+1\s+)".*"', lambda match: match[1] + file, ptx)
    # The block is left to the PTX's own .reqntid, which also counts the warps that specialisation adds.
    return Code(ptx, Launch(dynamic_shared=compiled.metadata.shared), spellings=SPELLINGS)


def compile_for(function: Any, request: Request) -> Any:
    """In the signature, a string is a type, and anything else is the value of a constexpr."""
    compiler = importlib.import_module("triton.compiler")
    target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", request.capability, WARP_SIZE)
    given = {param.name: param.default for param in function.params if param.has_default and param.is_constexpr}
    given.update(request.signature)
    if given.keys() != set(function.arg_names):
        raise Error(f"the signature of {function.__name__} needs exactly these keys: {', '.join(function.arg_names)}")
    constants = {
        param.name: given[param.name]
        for param in function.params
        if param.is_constexpr or not isinstance(given[param.name], str)
    }
    types = {name: "constexpr" if name in constants else given[name] for name in function.arg_names}
    options = {"num_warps": math.prod(request.launch.block) // WARP_SIZE} if request.launch.block else {}
    return compiler.compile(compiler.ASTSource(function, types, constants), target, options)


def codes_of(kernel: Any, request: Request) -> list[Code]:
    if hasattr(kernel, "asm"):
        return [code_of(kernel)]
    while not hasattr(kernel, "device_caches"):  # an autotuner or a heuristic wraps the function
        if not hasattr(kernel, "fn"):
            return []
        kernel = kernel.fn
    if request.signature is not None:
        return [code_of(compile_for(kernel, request))]
    instances = [compiled for cache, *_ in kernel.device_caches.values() for compiled in cache.values()]
    if not instances:
        raise Error(f"{kernel.__name__} has not been compiled: launch it first, or give a signature")
    return [code_of(compiled) for compiled in instances]


def passed(types: Iterable[Any], values: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for kind, value in zip(types, values):
        if isinstance(kind, tuple):
            yield from passed(kind, value)
        elif kind != "constexpr":
            yield kind, value


def launch_of(compiled: Any, grid: Any, args: tuple[Any, ...]) -> Launch:
    params, buffers = [], []
    types = compiled.src.signature.values()
    for index, (kind, value) in enumerate(passed(types, args) if len(types) == len(args) else ()):
        if re.fullmatch(r"[iu]\d+", kind):
            params.append((index, int(value)))
        elif kind.startswith("*") and hasattr(value, "untyped_storage"):
            # A view may be given for the sake of its address, so its storage counts, and must not begin before it.
            if value.numel() and not value.storage_offset():
                buffers.append((index, value.untyped_storage().nbytes()))
        elif not re.match(r"\*|fp|bf", kind):
            break  # a tensor descriptor becomes as many parameters as the release of Triton likes
    width, *rest = sizes_of(grid)
    blocks = compiled.metadata.num_ctas
    cluster = (blocks,) if blocks > 1 else ()
    return Launch(grid=(width * blocks, *rest), cluster=cluster, params=tuple(params), buffers=tuple(buffers))


def watch(recorder: Recorder, compiler: Any) -> None:
    modules: dict[str, Module] = {}

    def module_of(compiled: Any) -> Module:
        if compiled.hash not in modules:
            modules[compiled.hash] = Module(functools.partial(code_of, compiled))
        return modules[compiled.hash]

    def on_compile(original: Any, compiled: Any, *args: Any, **named: Any) -> None:
        original(compiled, *args, **named)
        with recorder.guarded("read a Triton kernel"):
            if compiled.metadata.target.backend == "cuda":
                recorder.note(Use(module_of(compiled)))

    def on_launch(original: Any, compiled: Any, grid: Any, stream: Any, *args: Any) -> Any:
        metadata = original(compiled, grid, stream, *args)
        with recorder.guarded("read a Triton launch"):
            if compiled.metadata.target.backend == "cuda" and all(grid):
                recorder.note(Use(module_of(compiled), compiled.name, launch_of(compiled, grid, args)))
        return metadata

    recorder.wrap(compiler.CompiledKernel, "__init__", on_compile)
    # Every way to launch asks for this first, and it is the one call that has both the grid and the arguments.
    recorder.wrap(compiler.CompiledKernel, "launch_metadata", on_launch)


HOOKS: dict[str, Hook] = {"triton.compiler.compiler": watch}
