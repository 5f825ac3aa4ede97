"""`ptxlint.check`."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from . import libraries
from .code import Code, Launch, Shape, sizes_of
from .program import Error, check_code, check_path
from .recorder import unrecorded
from .results import Report, joined


def check(
    kernel: object,
    *,
    block: Shape | None = None,
    grid: Shape | None = None,
    cluster: Shape | None = None,
    dynamic_shared: int | None = None,
    params: Mapping[Any, int] | None = None,
    buffers: Mapping[Any, int | str] | None = None,
    signature: object = None,
    arch: str | None = None,
    options: Sequence[str] = (),
) -> Report:
    """Checks PTX text, a file or folder, or a kernel of Triton, Numba or CuPy.

    The launch is inferred as far as it is not given. `params` and `buffers` give the values of parameters and the
    bytes behind pointers, by their index in the PTX. `signature` has a Triton or Numba kernel compiled for these
    types, which needs no GPU. `options` are further words for the program.

    Raises `Error` if the kernel could not be checked.
    """
    if isinstance(options, str):
        raise TypeError("options must be a list of words")
    if arch is not None and not re.fullmatch(r"sm_\d{2,3}[af]?", arch):
        raise Error(f"{arch!r} is not an architecture such as 'sm_90'")
    values = tuple((index, operator.index(value)) for index, value in (params or {}).items())
    sizes = tuple((buffers or {}).items())
    launch = Launch(sizes_of(block), sizes_of(grid), sizes_of(cluster), dynamic_shared, values, sizes)
    words = [*launch.options(), *([f"--arch={arch}"] if arch else []), *options]

    if isinstance(kernel, bytes):
        kernel = kernel.rstrip(b"\0").decode(errors="surrogateescape")
    if isinstance(kernel, str) and re.search(r"[\n;]", kernel):
        return check_code(Code(kernel), words)
    if isinstance(kernel, (str, os.PathLike)):
        return check_path(os.fspath(kernel), words)

    with unrecorded():
        codes = libraries.codes_of(kernel, libraries.Request(signature, arch, launch))
    # With --kernel, the comments for a source file's other kernels do not count as unused.
    if any(word.startswith("--kernel") for word in words):
        return joined([check_code(code, words) for code in codes])
    return joined([check_code(code, [f"--kernel={code.entry or '*'}", *words]) for code in codes])
