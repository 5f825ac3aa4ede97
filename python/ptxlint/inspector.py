"""Checks what a recorder has noted, each launch once however many tests make it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .code import Code, Launch
from .program import Error, check_code
from .recorder import Module, Use
from .results import Position, Report, printable


@dataclass(frozen=True)
class Result:
    """In plain values, which pytest-xdist can send from one process to another."""

    kernel: str  # the same in every process, or empty if none could be checked
    is_launch: bool
    ok: bool
    texts: dict[str, str]  # by what makes them the same
    remarks: list[str]  # what was left unchecked, or set aside


def failure(text: str) -> Result:
    return Result("", False, False, {text: f"ptxlint: {text}"}, [])


def texts_of(results: Iterable[Result]) -> list[str]:
    texts: dict[str, str] = {}
    for result in results:
        for key, text in result.texts.items():
            texts.setdefault(key, text)
    return list(texts.values())


class Inspector:
    def __init__(self, options: Sequence[str], folder: Path) -> None:
        self.options, self.folder = options, folder
        self._reports: dict[tuple[Code, str, Launch | None], Report | Error] = {}
        self._launched: set[tuple[Module, str | None]] = set()

    def has_launched(self, module: Module) -> bool:
        return (module, None) in self._launched

    def note_launches(self, uses: Iterable[Use]) -> None:
        self._launched.update((use.module, entry) for use in uses if use.launch for entry in (use.entry, None))

    def check(self, sites: Mapping[Use, Position]) -> list[Result]:
        """A compilation stands for those of its kernels that have not been launched."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            modules = list({use.module: None for use in sites})
            codes = dict(zip(modules, pool.map(self._code_of, modules)))
            results = [code for code in codes.values() if isinstance(code, Result)]
            jobs = [
                (code, entry, use.launch, site)
                for use, site in sites.items()
                if isinstance(code := codes[use.module], Code)
                for entry in ([use.entry] if use.entry else code.entries())
                if use.launch or (use.module, entry) not in self._launched
            ]
            return results + list(pool.map(lambda job: self._result(*job), jobs))

    def _code_of(self, module: Module) -> Code | Result:
        try:
            return module.code()
        except Exception as error:  # from a library's internals, which must not end the test session
            return failure(str(error) if isinstance(error, Error) else f"could not get a kernel's PTX: {error!r}")

    def _report(self, code: Code, entry: str, launch: Launch | None) -> Report | Error:
        key = (code, entry, launch)
        if key not in self._reports:
            options = [f"--kernel={entry}", *(launch.options() if launch else []), *self.options]
            try:
                self._reports[key] = check_code(code, options, self.folder)
            except Error as error:
                self._reports[key] = error
        return self._reports[key]

    def _result(self, code: Code, entry: str, launch: Launch | None, site: Position) -> Result:
        report = self._report(code, entry, launch)
        if isinstance(report, Error):
            return failure(f"could not check {entry}: {report}")
        kernel = hashlib.sha256(f"{entry} {code.ptx}".encode(errors="surrogateescape")).hexdigest()
        remarks = []
        for each in report.kernels:
            remarks += [f"Not checked in full: {each.display_name}: {gap.reason}" for gap in each.unchecked[:1]]
            remarks += [f"Conditional: {each.display_name}: {condition.message}" for condition in each.conditions[:1]]
        if code.owner:  # the user cannot mend it
            rules = ", ".join(sorted({found.rule for found in report.findings if found.level != "note"}))
            remarks = [f"In {code.owner}'s own kernel {entry}: {rules}"] if rules else remarks
            return Result(kernel, launch is not None, True, {}, remarks)
        origin = printable(f" {'launched' if launch else 'compiled'}: {site}")
        texts = {f"{found.fingerprint}:{found.position.line}": f"{found}\n{origin}" for found in report.findings}
        return Result(kernel, launch is not None, report.ok, texts, remarks)
