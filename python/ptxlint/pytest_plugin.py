"""`pytest --ptxlint`: a test fails if a kernel that it launches or compiles has a finding."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import pytest

from .inspector import Inspector, Result, failure, texts_of
from .libraries import HOOKS
from .program import Error, find_program
from .recorder import LAUNCHES_FOR_A_KERNEL, Recorder, Use
from .results import Position, counted

RECORDER = pytest.StashKey[Recorder]()
REMARKS_SHOWN = 10

hook: Callable[..., Callable[[Callable[..., None]], Callable[..., None]]] = pytest.hookimpl  # untyped in pytest 7


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ptxlint")
    group.addoption("--ptxlint", action="store_true", help="check the kernels that Triton, Numba and CuPy compile")
    group.addoption(
        "--ptxlint-option", action="append", default=[], metavar="OPTION", help="an option for ptxlint; repeatable"
    )


def recorder_of(config: pytest.Config) -> Recorder:
    if RECORDER not in config.stash:
        config.stash[RECORDER] = Recorder()
        config.stash[RECORDER].start(HOOKS)
        config.add_cleanup(config.stash[RECORDER].stop)
    return config.stash[RECORDER]


@hook(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may already compile kernels."""
    if early_config.known_args_namespace.ptxlint:
        recorder_of(early_config)


def pytest_configure(config: pytest.Config) -> None:
    if config.option.ptxlint:
        try:
            find_program()
        except Error as error:
            raise pytest.UsageError(f"--ptxlint: {error}") from None
        inspector = Inspector(config.option.ptxlint_option, config.rootpath)
        config.pluginmanager.register(Plugin(recorder_of(config), inspector), "ptxlint-session")


class Plugin:
    def __init__(self, recorder: Recorder, inspector: Inspector) -> None:
        self.recorder, self.inspector = recorder, inspector
        self.of_test: dict[Use, Position] = {}
        self.of_session: dict[Use, Position] = {}  # what no test answers for, and what a later one may yet launch
        self.test_results: list[Result] = []
        self.late_results: list[Result] = []
        self.launches_left_out = 0

    def take(self) -> dict[Use, Position]:
        log = self.recorder.take()
        self.launches_left_out += log.launches_left_out
        self.late_results += map(failure, log.failures)
        self.inspector.note_launches(log.sites)
        return log.sites

    def put_off(self, sites: dict[Use, Position]) -> None:
        for use, site in sites.items():
            self.of_session.setdefault(use, site)

    def pytest_runtest_logstart(self) -> None:
        self.put_off({**self.of_test, **self.take()})
        self.of_test = {}

    @hook(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        """Gives the call its exception before pytest looks, so that `xfail` and `-x` see an ordinary failure."""
        for use, site in self.take().items():
            is_own = use.launch or (call.when == "call" and not self.inspector.has_launched(use.module))
            (self.of_test if is_own else self.of_session).setdefault(use, site)
        if call.when != "call" or (call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception)):
            return
        results, self.of_test = self.inspector.check(self.of_test), {}
        self.test_results += results
        if all(result.ok for result in results):
            return
        text = "\n\n".join(texts_of(result for result in results if not result.ok))
        if call.excinfo:
            item.add_report_section("call", "ptxlint", text)
            return
        try:
            pytest.fail(text, pytrace=False)
        except pytest.fail.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()

    @hook(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker of pytest-xdist has ended."""
        tests, late, left_out = getattr(node, "workeroutput", {}).get("ptxlint", ([], [], 0))
        self.test_results += (Result(*fields) for fields in tests)
        self.late_results += (Result(*fields) for fields in late)
        self.launches_left_out += left_out

    @hook(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.put_off({**self.of_test, **self.take()})
        if session.exitstatus != pytest.ExitCode.INTERRUPTED:
            self.late_results += self.inspector.check(self.of_session)
        if hasattr(session.config, "workeroutput"):
            tests, late = ([*map(dataclasses.astuple, each)] for each in (self.test_results, self.late_results))
            session.config.workeroutput["ptxlint"] = tests, late, self.launches_left_out
            return
        launched = {result.kernel for result in self.test_results + self.late_results if result.is_launch}
        self.late_results = [each for each in self.late_results if each.is_launch or each.kernel not in launched]
        if session.exitstatus == pytest.ExitCode.OK and not all(result.ok for result in self.late_results):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        write, results = terminalreporter.line, self.test_results + self.late_results
        terminalreporter.section("ptxlint")
        failures = texts_of(result for result in self.late_results if not result.ok)
        for text in dict.fromkeys(texts_of(result for result in results if result.ok) + failures):
            write(f"{text}\n")
        remarks = list(dict.fromkeys(remark for result in results for remark in result.remarks))
        shown = remarks if terminalreporter.verbosity > 0 else remarks[:REMARKS_SHOWN]
        for remark in shown:
            write(remark)
        if len(remarks) > len(shown):
            write(f"... and {len(remarks) - len(shown)} more, which -v shows.")
        if self.launches_left_out:
            limit = f"past the first {LAUNCHES_FOR_A_KERNEL} different ones of a kernel in a test"
            write(f"Not checked: {counted(self.launches_left_out, 'launch')} {limit}.")
        write(totals([result for result in results if result.kernel]))
        if failures:
            write("FAILED: what is above fails the run, though it belongs to no one test.", red=True, bold=True)


def totals(results: list[Result]) -> str:
    kernels = {result.kernel for result in results}
    if not kernels:
        return "No kernel was checked. Triton's interpreter and Numba's simulator compile none."
    launched = len({result.kernel for result in results if result.is_launch})
    faulty = len({result.kernel for result in results if not result.ok})
    return f"{counted(len(kernels), 'kernel')} checked, {launched} with a real launch; {faulty} failed."
