"""The program's JSON, as objects."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Level = Literal["error", "warning", "note"]
Verdict = Literal["faulty", "unknown", "conditional", "clean"]
Dim3 = tuple[int, int, int]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def printable(text: str) -> str:
    """What is in the user's files must not steer a terminal."""
    return "".join(char if char.isprintable() or char == "\t" else ascii(char)[1:-1] for char in text)


@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int
    text: str | None  # of the line, if it could be read

    def __str__(self) -> str:
        return f"{self.file.removeprefix(os.getcwd() + os.sep)}:{self.line}"


@dataclass(frozen=True)
class Place:
    message: str
    ptx: Position
    source: Position | None
    frames: tuple[Position, ...]

    @property
    def position(self) -> Position:
        """Where a reader should look: in the source if it is known."""
        return self.source or self.ptx

    def _lines(self, heading: str) -> Iterator[str]:
        position = self.position
        yield f"{position}: {heading}"
        if position.text is not None:
            yield f"{position.line:5} | {position.text}"
        callers = self.frames[self.frames.index(position) + 1 :] if position in self.frames else ()
        yield from (f"     from: {caller}" for caller in callers)


@dataclass(frozen=True)
class Witness:
    block: Dim3
    threads: tuple[Dim3, ...]
    in_two_blocks: bool
    variable: str | None
    offset: int | None
    story: str | None
    given: str | None


@dataclass(frozen=True)
class Finding(Place):
    rule: str
    level: Level
    help: str | None
    kernel: str | None
    display_name: str | None  # of the kernel
    also_in: tuple[str, ...]
    related: tuple[Place, ...]
    witness: Witness | None
    fingerprint: str

    def __str__(self) -> str:
        lines = list(self._lines(f"{self.level}: {self.message} [{self.rule}]"))
        for place in self.related:
            lines += place._lines(f"note: {place.message}")
        story, given = (self.witness.story, self.witness.given) if self.witness else (None, None)
        details = {"kernel": self.display_name, "witness": story, "given": given, "help": self.help}
        lines += (f"{label:>9}: {text}" for label, text in details.items() if text)
        return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Gap:
    reason: str
    line: int


@dataclass(frozen=True)
class Condition:
    assumption: str
    message: str


@dataclass(frozen=True)
class Kernel:
    name: str
    display_name: str
    arch: str
    block: Dim3 | None
    verdict: Verdict | None
    proved: tuple[str, ...]
    conditions: tuple[Condition, ...]
    complete: bool
    unchecked: tuple[Gap, ...]


@dataclass(frozen=True, repr=False)
class Report:
    """True if it is `ok`."""

    ok: bool
    findings: tuple[Finding, ...]
    kernels: tuple[Kernel, ...]
    notices: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<ptxlint.Report: {self._summary()}>"

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.findings), *map(printable, self.notices), f"{self._summary()}."])

    def _summary(self) -> str:
        levels = Counter[str](finding.level for finding in self.findings)
        found = ", ".join(counted(levels[level], level) for level in ("error", "warning", "note") if level in levels)
        incomplete = sum(not kernel.complete for kernel in self.kernels)
        rest = f"; {incomplete} not checked in full" if incomplete else ""
        return f"{found or 'No findings'} in {counted(len(self.kernels), 'kernel')}{rest}"


def joined(reports: Sequence[Report]) -> Report:
    """One report for the instances of a kernel. A fault that they share stays one finding."""
    findings: list[Finding] = []
    for report in reports:
        known = {finding.fingerprint for finding in findings}
        findings += (finding for finding in report.findings if finding.fingerprint not in known)
    return Report(
        all(reports),
        tuple(findings),
        tuple(kernel for report in reports for kernel in report.kernels),
        tuple(dict.fromkeys(notice for report in reports for notice in report.notices)),
    )


def problem_text(problem: Any) -> str:
    place = ":".join(str(problem[key]) for key in ("file", "line") if problem.get(key))
    return f"{place}: {problem['message']}" if place else str(problem["message"])


@dataclass(frozen=True)
class Reader:
    position: Callable[[Any], Position]
    reword: Callable[[str], str]

    def place(self, place: Any) -> Place:
        source = self.position(place["source"]) if place["source"] else None
        frames = tuple(map(self.position, place["frames"]))
        return Place(self.reword(place["message"]), self.position(place["ptx"]), source, frames)

    def finding(self, finding: Any, display_names: dict[str, str]) -> Finding:
        return Finding(
            **vars(self.place(finding)),
            rule=finding["rule"],
            level=finding["level"],
            help=finding["help"] and self.reword(finding["help"]),
            kernel=finding["kernel"],
            display_name=display_names.get(finding["kernel"], finding["kernel"]),
            also_in=tuple(finding["also_in"]),
            related=tuple(map(self.place, finding["related"])),
            witness=finding["witness"] and self.witness(finding["witness"]),
            fingerprint=finding["fingerprint"],
        )

    def witness(self, witness: Any) -> Witness:
        return Witness(
            block=dim3(witness["block"]),
            threads=tuple(map(dim3, witness["threads"])),
            **{key: witness[key] for key in ("in_two_blocks", "variable", "offset", "story", "given")},
        )

    def kernel(self, kernel: Any) -> Kernel:
        return Kernel(
            **{key: kernel[key] for key in ("name", "display_name", "arch", "complete")},
            block=kernel["block"] and dim3(kernel["block"]),
            verdict=kernel["verdict"],
            proved=tuple(kernel["proved"]),
            conditions=tuple(Condition(each["assumption"], each["message"]) for each in kernel["conditions"]),
            unchecked=tuple(Gap(gap["reason"], gap["line"]) for gap in kernel["unchecked"]),
        )

    def report(self, document: Any, ok: bool) -> Report:
        kernels = tuple(map(self.kernel, document["kernels"]))
        display_names = {kernel.name: kernel.display_name for kernel in kernels}
        findings = tuple(self.finding(finding, display_names) for finding in document["findings"])
        return Report(ok, findings, kernels, tuple(map(problem_text, document["notices"])))


def dim3(sizes: list[int]) -> Dim3:
    x, y, z = sizes
    return x, y, z
