"""Reads what a fixture expects, from the comments inside it. tests/README.md describes them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

KERNEL_NAME = re.compile(r"\b(?:bad|ok)_\w+")
STRING = re.compile(r'"(?:\\.|[^"\\])*"')
LAUNCH_KEYS = {"block", "grid", "cluster", "smem", "param", "n", "arch", "lint-arch", "nvcc", "enable", "shape", "run"}
LAUNCH_KEYS |= {"assume", "buffer", "prove"}


@dataclass(frozen=True)
class Mark:
    """An `// expect:` comment."""

    line: int
    rules: list[str]
    level: str | None
    text: str | None

    @property
    def is_exact(self) -> bool:
        return self.level is not None or self.text is not None


@dataclass
class Expectations:
    marks: list[Mark] = field(default_factory=list)
    absent: set[str] = field(default_factory=set)
    complete: bool | None = None
    reason: str = ""
    known_miss: str = ""  # why the fault is not found today

    def read(self, line: int, comment: str) -> None:
        found = re.search(r"\bexpect(-[\w-]+|(?=:)):?\s*(.*)", comment)
        if not found:
            return
        kind, rest = found[1], found[2].strip()
        rules = rest.partition(" ")[0].split("|")
        if kind == "":
            level, text = re.search(r"\blevel=(\w+)", rest), re.search(r'\btext="([^"]*)"', rest)
            self.marks.append(Mark(line, rules, level[1] if level else None, text[1] if text else None))
        elif kind == "-not":
            self.absent.update(rules)
        elif kind == "-miss" and rest:
            self.known_miss = rest
        elif kind in ("-complete", "-incomplete"):
            self.complete, self.reason = kind == "-complete", rest
        else:
            raise ValueError(f"line {line}: there is no 'expect{kind}'")


@dataclass
class Kernel:
    name: str | None  # None for a bare listing
    launch: dict[str, str]
    expected: Expectations = field(default_factory=Expectations)

    @property
    def is_bad(self) -> bool:
        return self.name.startswith("bad_") if self.name else bool(self.expected.marks)


@dataclass
class Fixture:
    source: Path
    kernels: list[Kernel]

    @property
    def ptx(self) -> Path:
        return self.source.with_suffix(".cu.ptx") if self.source.suffix == ".cu" else self.source

    @property
    def nvcc_flags(self) -> list[str]:
        launch = self.kernels[0].launch if self.kernels else {}
        return [f"-arch={launch.get('arch', 'sm_90')}", *filter(None, launch.get("nvcc", "").split(","))]


def read_launch(line: int, words: str) -> dict[str, str]:
    launch = dict(word.split("=", 1) for word in words.split() if "=" in word)
    if unknown := set(launch) - LAUNCH_KEYS:
        raise ValueError(f"line {line}: a launch has no key '{unknown.pop()}'")
    return launch


def inherit(kernel: Kernel, outside: Expectations) -> None:
    expected = kernel.expected
    expected.absent |= outside.absent
    if expected.complete is None:
        expected.complete, expected.reason = outside.complete, outside.reason
    if kernel.is_bad:
        expected.marks += outside.marks
        if not expected.marks:
            raise ValueError(f"{kernel.name} has no 'expect:' comment")


def read_fixture(source: Path) -> Fixture:
    opener = "__global__" if source.suffix == ".cu" else ".entry"
    kernels: list[Kernel] = []
    launch: dict[str, str] = {}
    outside = Expectations()
    current: Kernel | None = None
    opening, depth = False, 0
    for number, line in enumerate(source.read_text(errors="replace").split("\n"), 1):
        code, _, comment = line.partition("//")
        if comment.strip().startswith("launch:"):
            launch = read_launch(number, comment)
        opening = opening or (current is None and opener in code)
        if opening and (name := KERNEL_NAME.search(code)):
            current, opening, depth = Kernel(name[0], launch), False, 0
            kernels.append(current)
        (current.expected if current else outside).read(number, comment)
        code = STRING.sub("", code)
        depth += code.count("{") - code.count("}")
        if depth == 0 and "}" in code:
            current = None
    for kernel in kernels:
        inherit(kernel, outside)
    if not kernels and outside != Expectations():
        kernels.append(Kernel(None, launch, outside))
    return Fixture(source, kernels)


def find_sources(root: Path) -> list[Path]:
    return sorted(p for p in root.rglob("*") if p.suffix in (".cu", ".ptx") and not p.name.endswith(".cu.ptx"))
