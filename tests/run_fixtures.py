#!/usr/bin/env python3
"""Judges every kernel under tests/fixtures/, with its launch given and with it inferred, and prints TAP."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fixture import Fixture, Kernel, Mark, find_sources, read_fixture

Json = dict[str, Any]

TESTS = Path(__file__).resolve().parent
PTXLINT = os.environ.get("PTXLINT", str(TESTS.parent / "build" / "ptxlint"))
LAUNCH_OPTIONS = {"block": "--block", "grid": "--grid", "cluster": "--cluster", "smem": "--dynamic-shared"}
FIXTURES = TESTS / "fixtures"
# These speak of a file, and not of a kernel.
TESTED_IN_CLI = {"syntax", "unused-suppression"}
# Where the mild rule is the answer, its harsher siblings must be silent.
HARSHER = {
    "exit-before-barrier": {"divergent-barrier"},
    "warp-race": {"shared-race"},
    "shared-rewrite": {"shared-race", "warp-race"},
    "same-value-write": {"shared-race", "warp-race", "global-race"},
}


@dataclass
class Trial:
    fixture: Fixture
    kernel: Kernel
    is_inferred: bool
    rule_levels: dict[str, str]

    def options(self) -> Iterator[str]:
        launch = {"grid": "1"} | self.kernel.launch
        if self.kernel.name:
            yield f"--kernel={self.kernel.name}"
        if "lint-arch" in launch:
            yield f"--arch={launch['lint-arch']}"
        if not self.is_inferred:
            yield from (f"{option}={launch[key]}" for key, option in LAUNCH_OPTIONS.items() if key in launch)
            for key in "param", "buffer", "assume":
                yield from (f"--{key}={value}" for value in launch.get(key, "").split(",") if value)
        if "prove" in launch:
            yield f"--prove={launch['prove']}"
        if "enable" in launch:
            yield f"--enable={launch['enable']}"
        # A correct kernel has to pass the rules that its neighbours are there for.
        kernels = [self.kernel] if self.kernel.is_bad else self.fixture.kernels
        named = {rule for kernel in kernels for mark in kernel.expected.marks for rule in mark.rules}
        for rule in sorted(named | self.kernel.expected.absent):
            if self.rule_levels.get(rule) == "off":
                yield f"--enable={rule}"

    def is_at(self, finding: Json, line: int) -> bool:
        places = [finding, *finding["related"]]
        if self.fixture.source.suffix == ".ptx":
            return any(place["ptx"]["line"] == line for place in places)
        if "-G" in self.fixture.nvcc_flags:  # helpers are inlined with no record of the call's line
            return True
        frames = [frame for place in places for frame in place["frames"]]
        return any(frame["line"] == line and Path(frame["file"]).name == self.fixture.source.name for frame in frames)

    def satisfies(self, finding: Json, mark: Mark) -> bool:
        if finding["rule"] not in mark.rules or not self.is_at(finding, mark.line):
            return False
        if mark.text is not None and mark.text not in prose_of(finding):
            return False
        if mark.level is not None:
            return bool(finding["level"] == mark.level)
        return bool(finding["level"] != "note" or self.rule_levels[finding["rule"]] == "note")

    def judge_findings(self, findings: list[Json]) -> Iterator[str]:
        expected = self.kernel.expected
        loud = {finding["rule"] for finding in findings if finding["level"] != "note"}
        unmet = [mark for mark in expected.marks if not any(self.satisfies(finding, mark) for finding in findings)]
        if expected.known_miss and not unmet:
            yield "the known miss is found: drop its 'expect-miss'"
        for mark in [] if expected.known_miss else unmet:
            if mark.is_exact or len(unmet) == len(expected.marks):
                yield f"missed {'|'.join(mark.rules)} on line {mark.line}"
        accepted = {rule for mark in expected.marks for rule in mark.rules}
        harsher = {rule for mark in expected.marks for rule in HARSHER.get(mark.rules[0], ())} - accepted
        for rule in sorted(loud & harsher if self.kernel.is_bad else loud):
            yield f"false alarm: {rule}"
        for rule in sorted(expected.absent & {finding["rule"] for finding in findings}):
            yield f"unwanted {rule}"

    def judge_coverage(self, kernels: list[Json]) -> Iterator[str]:
        expected = self.kernel.expected
        reasons = [gap["reason"] for kernel in kernels for gap in kernel["unchecked"]]
        if not kernels:
            yield "the kernel is not in the report"
        elif expected.complete and reasons:
            yield "not checked in full"
        elif expected.complete is False and not any(expected.reason in reason for reason in reasons):
            yield f"not left unchecked for the reason '{expected.reason}'"

    def judge_proof(self, kernels: list[Json]) -> Iterator[str]:
        asked = set(filter(None, self.kernel.launch.get("prove", "").split(",")))
        is_due = not self.kernel.is_bad and not self.kernel.expected.marks
        for kernel in kernels:
            if is_due and not asked <= set(kernel["proved"]):
                yield "not proved"

    def faults(self) -> list[str]:
        """What is wrong, followed by the command and what it said; empty if all is well."""
        command = [PTXLINT, "--no-config", "--format=json", *self.options(), str(self.fixture.ptx)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
        if done.returncode not in (0, 1) or not done.stdout:
            return [f"exit status {done.returncode}", " ".join(command), *done.stderr.splitlines()]
        report = json.loads(done.stdout)
        faults = [*self.judge_findings(report["findings"]), *self.judge_coverage(report["kernels"])]
        faults += self.judge_proof(report["kernels"])
        return faults and ["; ".join(faults), " ".join(command), *map(one_line, report["findings"])]


def prose_of(finding: Json) -> str:
    witness = finding["witness"] or {}
    parts = [finding["message"], finding["help"], witness.get("story"), witness.get("given")]
    return "\n".join(filter(None, parts + [related["message"] for related in finding["related"]]))


def one_line(finding: Json) -> str:
    place = finding["source"] or finding["ptx"]
    return f"line {place['line']}: {finding['level']}: {finding['message']} [{finding['rule']}]"


def trials_of(source: Path, rule_levels: dict[str, str]) -> Iterator[Trial]:
    fixture = read_fixture(source)
    if not fixture.kernels:
        raise ValueError("it has no bad_* or ok_* kernel, and expects nothing")
    for kernel in fixture.kernels:
        if "block" in kernel.launch:
            yield Trial(fixture, kernel, False, rule_levels)
        is_about_launch = kernel.is_bad or ("buffer" in kernel.launch and bool(kernel.expected.marks))
        needs_shape = "prove" in kernel.launch or (is_about_launch and kernel.launch.get("shape") == "needed")
        if "block" not in kernel.launch or not needs_shape:
            yield Trial(fixture, kernel, True, rule_levels)


def rules_without_fixture(trials: Iterable[Trial], rules: Iterable[str]) -> list[str]:
    """A rule that is only ever one of several accepted could fall silent unnoticed."""
    marks = [mark for trial in trials for mark in trial.kernel.expected.marks]
    shown = {mark.rules[0] for mark in marks if len(mark.rules) == 1}
    return [f"no fixture expects {rule}" for rule in rules if rule not in shown | TESTED_IN_CLI]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only the tests whose name holds this text")
    parser.add_argument("--root", type=Path, default=FIXTURES, help="another folder of fixtures")
    parser.add_argument("-q", "--quiet", action="store_true", help="show only the failures")
    args = parser.parse_args()

    listing = subprocess.run([PTXLINT, "--list-rules"], capture_output=True, text=True, check=True).stdout
    rule_levels = {line.split()[0]: line.split()[1] for line in listing.splitlines()}
    results: list[tuple[str, list[str]]] = []
    trials: dict[str, Trial] = {}
    for source in find_sources(args.root):
        path = source.relative_to(args.root)
        try:
            for trial in trials_of(source, rule_levels):
                name = f"{path}:{trial.kernel.name or 'listing'} ({'inferred' if trial.is_inferred else 'given'})"
                if args.only in name:
                    trials[name] = trial
        except ValueError as error:
            results.append((str(path), [str(error)]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results += zip(trials, pool.map(Trial.faults, trials.values()))
    if args.root == FIXTURES and not args.only:
        results.append(("every rule has a fixture", rules_without_fixture(trials.values(), rule_levels)))

    for number, (name, faults) in enumerate(results, 1):
        if faults:
            print(f"not ok {number} - {name}: " + "\n#   ".join(faults))
        elif not args.quiet:
            why = trials[name].kernel.expected.known_miss if name in trials else ""
            print(f"ok {number} - {name}" + (f" # SKIP known miss: {why}" if why else ""))
    print(f"1..{len(results)}")
    return int(any(faults for _, faults in results))


if __name__ == "__main__":
    sys.exit(main())
