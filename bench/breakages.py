#!/usr/bin/env python3
"""Breaks the asynchronous pipelines of correct kernels, one instruction at a time, and counts what is reported.

From each folder, up to --most places of each kind are drawn by a seeded sample. A breakage is reported if the kernel,
checked with no launch given, has an error or a warning that it did not have before. Some breakages do no harm: those
that --harmless lists are counted apart. Exits 1 if a figure falls short of its goal.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from program import Json, report

GOAL = 0.9
ENTRY = re.compile(r"\.entry\s")
PIPELINED = re.compile(r"\b(?:mbarrier|wgmma|tcgen05|cp\.async)\.")
Edit = Callable[[re.Match[str]], str]


@dataclass(frozen=True)
class Kind:
    name: str
    pattern: re.Pattern[str]
    edit: Edit


def kind(name: str, instruction: str, edit: Edit) -> Kind:
    return Kind(name, re.compile(rf"(?:@!?[%\w]+\s+)?(?<![\w.]){instruction}\s*;"), edit)


def delete(_: re.Match[str]) -> str:
    return ""


def succeed_at_once(found: re.Match[str]) -> str:
    return f"setp.eq.u32 {found[1]}, 0, 0;"


def loosen(found: re.Match[str]) -> str:
    return f"{found.string[found.start():found.start(1)]}{int(found[1]) + 1};"


def change_operand(operation: str, amount: int) -> Edit:
    def edit(found: re.Match[str]) -> str:
        head, tail = found.string[found.start():found.start(1)], found.string[found.end(1):found.end()]
        return f"{{ .reg .b32 changed; {operation} changed, {found[1]}, {amount}; {head}changed{tail} }}"

    return edit


AFTER_ADDRESS = r"[^;]*\],\s*([%\w]+)[^;]*"
KINDS = [
    kind("delete cp.async wait", r"cp\.async\.wait_(?:all|group\s+\d+)", delete),
    kind("loosen cp.async wait", r"cp\.async\.wait_group\s+(\d+)", loosen),
    kind("delete bulk wait", r"cp\.async\.bulk\.wait_group[^;]*", delete),
    kind("delete mbarrier wait", r"mbarrier\.(?:try|test)_wait\S*\s+([%\w]+)[^;]*", succeed_at_once),
    kind("flip parity", rf"mbarrier\.(?:try|test)_wait\.parity{AFTER_ADDRESS}", change_operand("xor.b32", 1)),
    kind("delete arrival", r"mbarrier\.arrive\S*\s+_[^;]*", delete),
    kind("delete wgmma wait", r"wgmma\.wait_group[^;]*", delete),
    kind("loosen wgmma wait", r"wgmma\.wait_group\S*\s+(\d+)", loosen),
    kind("delete tcgen05 wait", r"tcgen05\.wait::[^;]*", delete),
    kind("delete tcgen05 commit", r"tcgen05\.commit[^;]*", delete),
    kind("raise arrival count", rf"mbarrier\.init{AFTER_ADDRESS}", change_operand("add.s32", 1)),
    kind("raise expected bytes", rf"mbarrier\.(?:arrive\.)?expect_tx{AFTER_ADDRESS}", change_operand("add.s32", 16)),
    kind("drop proxy fence", r"fence\.proxy\.async[^;]*", delete),
    kind("drop wgmma fence", r"wgmma\.fence[^;]*", delete),
    kind("drop dealloc", r"tcgen05\.dealloc[^;]*", delete),
]


@cache
def lines_of(file: Path) -> list[str]:
    return [line.partition("//")[0] for line in file.read_text().split("\n")]


@cache
def entries_of(file: Path) -> list[range]:
    """The numbers of the lines of each kernel."""
    entries = []
    first = depth = 0
    for number, line in enumerate(lines_of(file), 1):
        first = number if ENTRY.search(line) else first
        depth += line.count("{") - line.count("}")
        if first and not depth and "}" in line:
            entries.append(range(first, number + 1))
            first = 0
    return entries


@dataclass(frozen=True)
class Kernel:
    file: Path
    lines: range

    def alone(self) -> list[str]:
        """The lines of its file, with those of the other kernels left empty."""
        lines = list(lines_of(self.file))
        for other in entries_of(self.file):
            if other != self.lines:
                lines[other.start - 1:other.stop - 1] = [""] * len(other)
        return lines


@dataclass(frozen=True)
class Breakage:
    kind: Kind
    kernel: Kernel
    line: int

    def broken_lines(self) -> list[str]:
        lines = self.kernel.alone()
        lines[self.line - 1] = self.kind.pattern.sub(self.kind.edit, lines[self.line - 1], count=1)
        return lines

    def label(self) -> str:
        return f"{self.kernel.file.name}:{self.line}: {self.kind.name}"


def pipelines_in(folder: Path) -> Iterator[Kernel]:
    for file in sorted(folder.rglob("*.ptx")):
        for entry in entries_of(file):
            if any(PIPELINED.search(lines_of(file)[number - 1]) for number in entry):
                yield Kernel(file, entry)


def breakages_in(kernel: Kernel) -> Iterator[Breakage]:
    for number in kernel.lines:
        code = lines_of(kernel.file)[number - 1]
        if re.search("wait|mbarrier|fence|dealloc", code):
            yield from (Breakage(each, kernel, number) for each in KINDS if each.pattern.search(code))


def draw(kernels: list[Kernel], most: int, seed: int) -> Iterator[Breakage]:
    everything = [breakage for kernel in kernels for breakage in breakages_in(kernel)]
    for each in KINDS:
        of_kind = [breakage for breakage in everything if breakage.kind is each]
        yield from random.Random(seed).sample(of_kind, min(most, len(of_kind)))


def check(lines: list[str]) -> Json:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write("\n".join(lines))
        file.flush()
        return report(file.name)


@cache
def check_intact(kernel: Kernel) -> Json:
    return check(kernel.alone())


def alarms(result: Json, levels: tuple[str, ...] = ("error", "warning")) -> set[tuple[str, int]]:
    return {(finding["rule"], finding["ptx"]["line"]) for finding in result["findings"] if finding["level"] in levels}


def judge_intact(kernels: list[Kernel], verbose: bool) -> bool:
    counts: Counter[str] = Counter()
    for kernel in kernels:
        result = check_intact(kernel)
        counts["error"] += bool(alarms(result, ("error",)))
        counts["warning"] += bool(alarms(result, ("warning",)))
        counts["complete"] += result["kernels"][0]["complete"]
        if verbose:
            state = "complete" if result["kernels"][0]["complete"] else "open"
            print(f"{kernel.file.name}:{kernel.lines.start}: intact: {state}", *sorted(alarms(result)), flush=True)
    print(f"{len(kernels)} intact kernels: {counts['error']} with an error, {counts['warning']} with a warning, "
          f"{counts['complete']} with no open obligation")
    return not counts["error"] and counts["complete"] >= GOAL * len(kernels)


def read_harmless(path: Path) -> set[str]:
    """A line is `FILE:LINE: KIND: why`, as --verbose begins it."""
    rows = [line.split(": ") for line in path.read_text().splitlines() if not line.startswith("#")]
    return {": ".join(row[:2]) for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="correct PTX")
    parser.add_argument("--most", type=int, default=12, help="places of one kind from one folder (default: 12)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--harmless", type=Path, metavar="FILE", default=Path(__file__).with_name("harmless.txt"))
    parser.add_argument("-v", "--verbose", action="store_true", help="show each breakage, and the rules it brought")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the broken files that brought nothing")
    args = parser.parse_args()

    folders = [list(pipelines_in(folder)) for folder in args.folders]
    if not all(folders) or not args.harmless.is_file():
        parser.error("each folder must hold a kernel with a pipeline, and --harmless must name a file")
    harmless = read_harmless(args.harmless)
    intact_pass = judge_intact([kernel for kernels in folders for kernel in kernels], args.verbose)

    tried: Counter[str] = Counter()
    reported: Counter[str] = Counter()
    for breakage in (each for kernels in folders for each in draw(kernels, args.most, args.seed)):
        lines = breakage.broken_lines()
        rules = sorted({rule for rule, _ in alarms(check(lines)) - alarms(check_intact(breakage.kernel))})
        for row in ["harmless"] if breakage.label() in harmless else [breakage.kind.name, "all that do harm"]:
            tried[row] += 1
            reported[row] += bool(rules)
        if args.verbose:
            print(f"{breakage.label()}: {', '.join(rules) or 'nothing'}", flush=True)
        if args.keep and not rules and breakage.label() not in harmless:
            args.keep.mkdir(parents=True, exist_ok=True)
            (args.keep / (re.sub(r"\W+", "_", breakage.label()) + ".ptx")).write_text("\n".join(lines))

    for row in [*(each.name for each in KINDS), "all that do harm", "harmless"]:
        if tried[row]:
            print(f"{row:<22}{reported[row]:>4} of {tried[row]}")
    return 0 if intact_pass and reported["all that do harm"] >= GOAL * tried["all that do harm"] else 1


if __name__ == "__main__":
    sys.exit(main())
