"""What there is to check, whichever library it came from: PTX, and the launch."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import SupportsIndex, Union

Shape = Union[SupportsIndex, Sequence[SupportsIndex]]


def sizes_of(shape: Shape | None) -> tuple[int, ...]:
    if shape is None:
        return ()
    return tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))


@dataclass(frozen=True)
class Launch:
    """What is empty is left to ptxlint. Parameters and buffers go by their place in the PTX."""

    block: tuple[int, ...] = ()
    grid: tuple[int, ...] = ()
    cluster: tuple[int, ...] = ()
    dynamic_shared: int | None = None
    params: tuple[tuple[int | str, int], ...] = ()
    buffers: tuple[tuple[int | str, int | str], ...] = ()

    def options(self) -> list[str]:
        shapes = {"block": self.block, "grid": self.grid, "cluster": self.cluster}
        return [
            *(f"--{name}={','.join(map(str, sizes))}" for name, sizes in shapes.items() if sizes),
            *([] if self.dynamic_shared is None else [f"--dynamic-shared={self.dynamic_shared}"]),
            *(f"--param={index}={value}" for index, value in self.params),
            *(f"--buffer={index}={size}" for index, size in self.buffers),
        ]


@dataclass(frozen=True)
class Code:
    """One module of PTX."""

    ptx: str = field(repr=False)
    launch: Launch = Launch()  # what its compiler fixed
    generated: tuple[tuple[str, str], ...] = ()  # the name and text of each source that is in no file
    spellings: tuple[tuple[str, str], ...] = ()  # CUDA's word and this language's, for advice
    entry: str | None = None  # the one kernel that is meant
    owner: str | None = None  # the library that it comes with, if it is not the user's

    def entries(self) -> list[str]:
        return re.findall(r"(?m)^[ \t.\w]*\.entry\s+([\w$%]+)", self.ptx)


def ptx_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
