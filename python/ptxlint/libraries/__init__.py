"""The libraries that compile kernels. Each has `codes_of` for `check`, and `HOOKS` for the pytest plug-in."""

from __future__ import annotations

from ..code import Code
from . import cupy, numba, triton
from .request import Request

__all__ = ["HOOKS", "Request", "codes_of"]

HOOKS = {**triton.HOOKS, **numba.HOOKS, **cupy.HOOKS}
READERS = {"triton": triton.codes_of, "numba": numba.codes_of, "cupy": cupy.codes_of}


def codes_of(kernel: object, request: Request) -> list[Code]:
    for kind in type(kernel).__mro__:
        reader = READERS.get(kind.__module__.partition(".")[0])
        if reader and (codes := reader(kernel, request)):
            return codes
    raise TypeError(f"expected PTX, a path, or a kernel of Triton, Numba or CuPy, not {type(kernel).__name__}")
