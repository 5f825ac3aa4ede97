#!/usr/bin/env python3
"""Runs the end-to-end tests, tests/cli/test_*.py, with a process for each core, and prints TAP."""

from __future__ import annotations

import argparse
import os
import sys
import unittest
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, groupby
from pathlib import Path

TESTS = str(Path(__file__).resolve().parent / "cli")


def cases_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from cases_in(item)
        else:
            yield item


class TapResult(unittest.TestResult):
    """Keeps a verdict for each test, and one for each failure or skip in the set-up of a class."""

    def __init__(self) -> None:
        super().__init__()
        self.passes: list[unittest.TestCase] = []

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passes.append(test)

    def verdicts(self) -> Iterator[tuple[str, str]]:
        for test in self.passes:
            yield "ok", test.id()
        for test, reason in self.skipped:
            yield "ok", f"{test.id()} # SKIP {reason}"
        for test, trace in self.errors + self.failures:
            yield "not ok", test.id() + "".join(f"\n#   {line}" for line in trace.splitlines())


def run_class(cases: list[unittest.TestCase]) -> list[tuple[str, str]]:
    result = TapResult()
    unittest.TestSuite(cases).run(result)
    return list(result.verdicts())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only the tests whose name holds this text")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), help="how many processes")
    args = parser.parse_args()
    omitted = os.environ.get("PTXLINT_TEST_OMIT", "").split()
    loader = unittest.TestLoader()
    cases = [case for case in cases_in(loader.discover(TESTS)) if args.only in case.id()]
    cases = [case for case in cases if type(case).__module__ not in omitted]
    if loader.errors:
        sys.exit("Bail out! " + "\n".join(map(str, loader.errors)))

    number, has_failed = 0, False
    with ProcessPoolExecutor(args.jobs) as pool:
        for verdict, text in chain.from_iterable(pool.map(run_class, (list(run) for _, run in groupby(cases, type)))):
            number += 1
            has_failed |= verdict != "ok"
            print(f"{verdict} {number} - {text}", flush=True)
    print(f"1..{number}")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
