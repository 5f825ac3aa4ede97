#!/usr/bin/env python3
"""Deletes one barrier at a time from the source of correct kernels, and counts how many `--fix` restores."""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from program import PTXLINT, Json

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from fixture import Fixture, Kernel, find_sources, read_fixture  # noqa: E402

BARRIER = re.compile(r"\b(?:__syncthreads\(\)|__syncwarp\([^()]*\)|(?:block|cta)\.sync\(\));")
OPTIONS = {"block": "--block", "grid": "--grid", "cluster": "--cluster", "smem": "--dynamic-shared"}
GOAL = 0.85


@dataclass(frozen=True)
class Deletion:
    fixture: Fixture
    kernel: Kernel
    line: int


def lines_reached(fixture: Fixture, name: str | None) -> set[int]:
    """The lines of the source that the kernel's PTX comes from, at any depth of inlining."""
    ptx = fixture.ptx.read_text()
    body = re.search(rf"(?s)\.entry \w*{name}(?:\(|[A-Z]).*?\n\}}", ptx)
    number = re.search(rf'\.file\s+(\d+) "(?:.*/)?{re.escape(fixture.source.name)}"', ptx)
    if not body or not number:
        return set()
    return {int(line) for line in re.findall(rf"(?:\.loc\s+|inlined_at ){number[1]} (\d+)", body[0])}


def list_deletions(fixture: Fixture) -> list[Deletion]:
    lines = fixture.source.read_text().split("\n")
    found: dict[int, Deletion] = {}
    for kernel in fixture.kernels:
        for line in sorted(lines_reached(fixture, kernel.name)) if not kernel.is_bad else []:
            if 0 < line <= len(lines) and BARRIER.search(lines[line - 1].partition("//")[0]):
                found.setdefault(line, Deletion(fixture, kernel, line))
    return list(found.values())


def delete(deletion: Deletion) -> str:
    lines = deletion.fixture.source.read_text().split("\n")
    code = lines[deletion.line - 1].partition("//")[0]
    is_body = re.search(r"(?:\)|\belse)\s*" + BARRIER.pattern, code)
    rest = BARRIER.sub("{}" if is_body else "", code, count=1).rstrip()
    lines[deletion.line - 1 : deletion.line] = [rest] if rest else []
    return "\n".join(lines)


def check(deletion: Deletion, folder: Path, infer: bool, *words: str) -> list[Json]:
    """The findings that are no notes."""
    launch = deletion.kernel.launch
    options = [f"--kernel={deletion.kernel.name}", *words]
    options += [f"--arch={launch['lint-arch']}"] if "lint-arch" in launch else []
    options += [] if "<<<" in deletion.fixture.source.read_text() else ["--no-host"]
    if not infer or launch.get("shape") == "needed":
        options += [f"{OPTIONS[key]}={value}" for key, value in launch.items() if key in OPTIONS]
        options += [f"--param={param}" for param in launch.get("param", "").split(",") if param]
    command = [PTXLINT, "--format=json", f"--cache-dir={folder / 'cache'}", *options]
    flags = ["-std=c++17", f"-I{deletion.fixture.source.parent}", *deletion.fixture.nvcc_flags]
    done = subprocess.run([*command, "k.cu", "--", *flags], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise ValueError(done.stderr.partition("\n")[0])
    return [finding for finding in json.loads(done.stdout)["findings"] if finding["level"] != "note"]


def judge(deletion: Deletion, folder: Path, infer: bool) -> str:
    source, intact = folder / "k.cu", deletion.fixture.source.read_text()
    source.write_text(intact)
    if check(deletion, folder, infer):
        return "faulted when intact"
    source.write_text(delete(deletion))
    findings = check(deletion, folder, infer, "--fix")
    if not findings:
        return "not reported"
    if not all(finding.get("fixed") for finding in findings):
        return "MISSED, " + " and ".join(sorted({finding["rule"] for finding in findings if not finding.get("fixed")}))
    if len(BARRIER.findall(source.read_text())) > len(BARRIER.findall(intact)):
        return "MISSED, more barriers than before"
    is_stronger = source.read_text().count("__syncwarp") < intact.count("__syncwarp")
    return "restored, but stronger" if is_stronger else "restored"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[TESTS / "fixtures"], help="of labelled kernels")
    parser.add_argument("--sample", type=int, default=sys.maxsize, help="try at most so many deletions")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0, help="leave out the first so many, in the seed's order")
    parser.add_argument("--only", default="", help="a pattern for FILE:LINE")
    parser.add_argument("--infer", action="store_true", help="do not give the launch")
    arguments = parser.parse_args()
    sources = [path.resolve() for folder in arguments.folders for path in find_sources(folder) if path.suffix == ".cu"]
    fixtures = [fixture for fixture in map(read_fixture, sources) if fixture.ptx.exists()]
    deletions = [deletion for fixture in fixtures for deletion in list_deletions(fixture)]
    random.Random(arguments.seed).shuffle(deletions)
    print(f"{len(deletions)} barriers in correct kernels")

    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for deletion in deletions[arguments.skip :][: arguments.sample]:
            place = f"{deletion.fixture.source.parent.name}/{deletion.fixture.source.name}:{deletion.line}"
            if re.search(arguments.only, place):
                try:
                    outcome = judge(deletion, Path(folder), arguments.infer)
                except ValueError as error:
                    outcome = f"not checked, {error}"
                outcomes[outcome.partition(",")[0]] += 1
                print(f"{place} {deletion.kernel.name}: {outcome}", flush=True)
    reported = outcomes["restored"] + outcomes["MISSED"]
    print(f"{dict(outcomes)}\nrestored {outcomes['restored']} of the {reported} that were reported")
    return 0 if outcomes["restored"] >= GOAL * reported else 1


if __name__ == "__main__":
    sys.exit(main())
