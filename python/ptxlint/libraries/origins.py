"""Traces CUDA that was compiled from a string back to where it is written: a Python literal, or a file nearby.

The string may have been indented, formatted or joined to others on the way, so lines are matched as by diff.
"""

from __future__ import annotations

import ast
import difflib
import functools
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..code import Code, ptx_string

# Less than this could be alike by chance.
LEAST_CHARACTERS = 24

QUOTES = "\"{3}|'{3}|[\"']"


@dataclass(frozen=True)
class Passage:
    file: str
    first_line: int
    lines: tuple[str, ...]  # as `essence` gives them
    columns: tuple[int, ...]  # where each begins


def essence(line: str) -> str:
    """Without what formatting does to braces and per cent signs, or CuPy to the end of a statement."""
    return re.sub(r"([{}%])\1+", r"\1", line.strip().removesuffix("\\n").rstrip("; \t"))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def passage(file: Path, first_line: int, lines: Sequence[str]) -> Passage:
    return Passage(str(file), first_line, tuple(map(essence, lines)), tuple(map(indent_of, lines)))


def literals(file: Path, text: str) -> Iterator[Passage]:
    lines = text.split("\n")
    nodes = [ast.parse(text)]
    while nodes:
        node: ast.AST = nodes.pop()
        if not isinstance(node, (ast.JoinedStr, ast.Constant)):
            nodes += ast.iter_child_nodes(node)  # type: ignore[arg-type]
        elif isinstance(getattr(node, "value", ""), str):
            own = lines[node.lineno - 1 : node.end_lineno]
            own[-1] = re.sub(f"({QUOTES})$", "", own[-1].encode()[: node.end_col_offset].decode())
            opened = re.sub(f"^[a-zA-Z]*({QUOTES})", "", own[0].encode()[node.col_offset :].decode())
            own[0] = opened.rjust(len(own[0]))
            if any(";" in line for line in own):
                yield passage(file, node.lineno, own)


@functools.lru_cache(maxsize=None)
def passages_in(file: Path, modified: float) -> list[Passage]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        if file.suffix != ".py":
            return [passage(file, 1, text.split("\n"))]
        return list(literals(file, text)) if re.search("cupy|__global__|__device__", text) else []
    except (OSError, SyntaxError, ValueError):
        return []


def project_passages() -> Iterator[Passage]:
    """In the modules that are imported but not installed, and in the CUDA files beside them or one folder down."""
    installed = re.compile(rf"{re.escape(sysconfig.get_path('stdlib'))}/|.*/(site|dist)-packages/")
    names = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    files = {Path(name).absolute() for name in names if isinstance(name, str) and not installed.match(name)}
    folders = {file.parent for file in files}
    files = {file for file in files if file.suffix == ".py"}
    files.update(file for folder in folders for pattern in ("*.cu*", "*/*.cu*") for file in folder.glob(pattern))
    for file in sorted(files):
        if file.suffix in (".py", ".cu", ".cuh") and os.path.isfile(file):
            yield from passages_in(file, file.stat().st_mtime)


def pairs_of(source: Sequence[str], written: Passage) -> tuple[int, dict[int, int]]:
    """How well a passage fits, and which of its lines each line of the source is."""
    pairs: dict[int, int] = {}
    alike = 0
    opcodes = difflib.SequenceMatcher(None, source, written.lines, autojunk=False).get_opcodes()
    for kind, start, end, other_start, other_end in opcodes:
        if kind == "equal":
            alike += sum(map(len, source[start:end]))
        if end - start == other_end - other_start:  # unless they are equal, values were filled in
            pairs.update(zip(range(start, end), range(other_start, other_end)))
    unlike = sum(map(len, written.lines)) - alike
    return (2 * alike - unlike if alike >= LEAST_CHARACTERS else 0), pairs


def origins_of(source: str) -> dict[int, tuple[str, int, int]]:
    """For a line of the source: the file and line where it is written, and how many columns further right."""
    lines = source.split("\n")
    essences = [essence(line) for line in lines]
    telling = {line for line in essences if len(line) > 2}
    fits = [(*pairs_of(essences, each), each) for each in project_passages() if not telling.isdisjoint(each.lines)]
    origins: dict[int, tuple[str, int, int]] = {}
    for score, pairs, written in sorted(fits, key=lambda fit: -fit[0]):
        is_claimed = sum(index + 1 in origins for index in pairs) * 2 > len(pairs)  # by a closer twin
        for index, other in pairs.items() if score > 0 and not is_claimed else ():
            shift = written.columns[other] - indent_of(lines[index])
            origins.setdefault(index + 1, (written.file, written.first_line + other, shift))
    return origins


def traced(ptx: str, name: str, source: str) -> Code:
    """`ptx` was compiled from `source`, in a file called `name`. Lines that are not found stay there."""
    own = re.search(rf'(?m)^\s*\.file\s+(\d+)\s+"(?:.*/)?{re.escape(name)}".*', ptx)
    if not own:
        return Code(ptx)
    origins = origins_of(source)
    first_free = max(map(int, re.findall(r"(?m)^\s*\.file\s+(\d+)", ptx))) + 1
    numbers = {file: number for number, file in enumerate(sorted({file for file, *_ in origins.values()}), first_free)}
    files = "".join(f"\n\t.file {number} {ptx_string(file)}" for file, number in {name: own[1], **numbers}.items())

    def moved(place: re.Match[str]) -> str:
        if int(place[2]) not in origins:
            return place[0]
        file, line, shift = origins[int(place[2])]
        return f"{place[1]} {numbers[file]} {line} {max(int(place[3]) + shift, 1)}"

    ptx = ptx[: own.start()] + files[1:] + ptx[own.end() :]
    return Code(re.sub(rf"(\.loc|inlined_at)\s+{own[1]}\s+(\d+)\s+(\d+)", moved, ptx), generated=((name, source),))
