"""Finding the program, and running it."""

from __future__ import annotations

import functools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .code import Code
from .results import Position, Reader, Report, problem_text

STANDARD_INPUT = "<stdin>"


class Error(Exception):
    """Nothing can be said of a kernel: it could not be compiled or read, or an option is wrong."""


def find_program() -> Path:
    """The program that `PTXLINT` names, or else the one that came with this package, or else the one in `PATH`."""
    named = os.environ.get("PTXLINT")
    found = shutil.which(named or str(bundled_program() or "ptxlint"))
    if not found:
        raise Error(f"PTXLINT names {named}, which is no program" if named else "the program ptxlint is not installed")
    return Path(found).absolute()


@functools.lru_cache(maxsize=None)
def bundled_program() -> Path | None:
    from importlib import metadata  # slow to import, and pytest loads this package on every run

    def candidates(site: Path) -> Iterator[Path]:
        yield site / "bin" / "ptxlint"  # after `pip install --target`, whose record of files is wrong
        for distribution in metadata.distributions(name="ptxlint", path=[str(site)]):
            yield from (site / file for file in distribution.files or [] if file.name == "ptxlint")

    return next((path.resolve() for path in candidates(Path(__file__).parents[1]) if path.is_file()), None)


def check_path(path: str, options: Sequence[str]) -> Report:
    # The input comes first, since the options may end with `--` and flags for nvcc.
    return run([os.path.join(".", path) if path.startswith("-") else path, *options], Code(""), None, {})


def check_code(code: Code, options: Sequence[str], folder: Path | None = None) -> Report:
    """The configuration is the one that governs `folder`, or the working folder."""
    with tempfile.TemporaryDirectory(prefix="ptxlint-") as scratch:
        files = {name: Path(scratch, Path(name).name) for name, _ in code.generated}
        for name, text in code.generated:
            files[name].write_bytes(text.encode(errors="surrogateescape"))
        moves = [f"--path-map={name}={file}" for name, file in files.items()]
        names = {STANDARD_INPUT: "<ptx>", **{str(file): name for name, file in files.items()}}
        return run(["-", *moves, *code.launch.options(), *options], code, folder, names)


def run(words: Sequence[str], code: Code, folder: Path | None, names: dict[str, str]) -> Report:
    """`names` says what to call the texts that are in no lasting file."""
    command, ptx = [str(find_program()), "--format=json", *words], code.ptx.encode(errors="surrogateescape")
    try:
        done = subprocess.run(command, input=ptx, capture_output=True, cwd=folder)
    except OSError as error:
        raise Error(f"{command[0]}: {error.strerror}") from error
    try:
        document = json.loads(done.stdout)
    except ValueError:
        complaint = done.stderr.decode(errors="replace").strip()
        raise Error(complaint or f"ptxlint gave no JSON, and ended with status {done.returncode}") from None

    @functools.lru_cache(maxsize=None)
    def lines_of(path: str) -> list[bytes]:
        file = Path(folder or ".", path)
        return (ptx if path == STANDARD_INPUT else file.read_bytes() if file.is_file() else b"").split(b"\n")

    def position(where: Any) -> Position:
        path, line = where.get("path"), where["line"]
        lines = lines_of(path) if path else lines_of(STANDARD_INPUT) if where["file"] == STANDARD_INPUT else []
        text = lines[line - 1].decode("utf-8-sig", "replace").rstrip() if 0 < line <= len(lines) else None
        file = os.path.abspath(Path(folder or ".", path)) if path else where["file"]
        return Position(names.get(where["file"], file), line, where["column"], text)

    def reword(text: str) -> str:
        return functools.reduce(lambda text, words: text.replace(*words), code.spellings, text)

    report = Reader(position, reword).report(document, ok=done.returncode == 0)
    if done.returncode not in (0, 1):
        unparsed = [str(finding) for finding in report.findings if finding.rule == "syntax"]
        causes = [*map(problem_text, document["errors"]), *unparsed]
        raise Error("\n".join(causes) or done.stderr.decode(errors="replace").strip())
    return report
