"""The build backend (PEP 517): a wheel is what `make install` gives, with the Python package beside it."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
(VERSION,) = re.findall(r"AC_INIT\(\[ptxlint\], \[(.*?)\]", (ROOT / "configure.ac").read_text(encoding="utf-8"))
RELEASE = f"ptxlint-{VERSION}"

METADATA = f"""\
Metadata-Version: 2.2
Name: ptxlint
Version: {VERSION}
Summary: Finds races, divergent barriers and broken atomics in CUDA, Triton, Numba and CuPy kernels, with no GPU
Classifier: Environment :: GPU :: NVIDIA CUDA
Classifier: Framework :: Pytest
Classifier: Operating System :: POSIX :: Linux
Classifier: Topic :: Software Development :: Quality Assurance
Classifier: Typing :: Typed
Requires-Python: >=3.9
Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text(encoding="utf-8")}"""

ENTRY_POINTS = "[pytest11]\nptxlint = ptxlint.pytest_plugin\n"

NEEDS = """\
On Debian or Ubuntu, building ptxlint needs these packages:
    g++ make pkg-config flex bison libjansson-dev libxxhash-dev autoconf automake
Where there are no static libraries, give pip --config-settings=static=no."""


def run(folder: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"{error}\n{NEEDS}") from None


@contextmanager
def configured(*options: str) -> Iterator[Path]:
    """A build folder of its own. It reaches the sources by a link, since make cannot take a path with spaces."""
    if not (ROOT / "configure").exists():
        run(ROOT, "autoreconf", "--install")
    with tempfile.TemporaryDirectory(prefix="ptxlint-") as scratch:
        Path(scratch, "source").symlink_to(ROOT)
        build = Path(scratch, "build")
        build.mkdir()
        run(build, "../source/configure", "--quiet", "--disable-dependency-tracking", *options)
        yield build


def platforms(is_static: bool) -> list[str]:
    """A static program asks nothing of the system's C library."""
    system, _, machine = re.sub(r"[-.]", "_", sysconfig.get_platform()).partition("_")
    systems = ["manylinux2014", "manylinux_2_17", "musllinux_1_1"] if is_static else [system]
    return [f"{name}_{machine}" for name in systems]


def files_in(folder: Path, prefix: str) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {f"{prefix}/{path.relative_to(folder)}": path for path in paths}


def write_wheel(path: Path, files: Mapping[str, Path], descriptions: Mapping[str, str]) -> None:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes, is_program: bool = False) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if is_program else 0o100644) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            rows.writerow([name, f"sha256={digest}", len(content)])

        for name, file in files.items():
            add(name, file.read_bytes(), os.access(file, os.X_OK))
        for name, text in descriptions.items():
            add(f"{RELEASE}.dist-info/{name}", text.encode())
        rows.writerow([f"{RELEASE}.dist-info/RECORD", "", ""])
        add(f"{RELEASE}.dist-info/RECORD", record.getvalue().encode())


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """Without this, pip would build the program once more just to learn its name."""
    folder = Path(metadata_directory, f"{RELEASE}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA, encoding="utf-8")
    (folder / "entry_points.txt").write_text(ENTRY_POINTS, encoding="utf-8")
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    is_static = (config_settings or {}).get("static") != "no"
    tags = platforms(is_static)
    name = f"{RELEASE}-py3-none-{'.'.join(tags)}.whl"
    about = "Wheel-Version: 1.0\nGenerator: ptxlint\nRoot-Is-Purelib: false\n"
    about += "".join(f"Tag: py3-none-{tag}\n" for tag in tags)
    link_flags = os.environ.get("LDFLAGS", "") + " -static" * is_static
    with configured("--prefix=/", f"CFLAGS={os.environ.get('CFLAGS', '-O2')}", f"LDFLAGS={link_flags}") as build:
        staged = build / "staged"
        run(build, "make", "--silent", f"--jobs={os.cpu_count() or 1}", "install-strip", f"DESTDIR={staged}")
        files = {
            **files_in(ROOT / "python" / "ptxlint", "ptxlint"),
            **files_in(staged / "bin", f"{RELEASE}.data/scripts"),
            **files_in(staged / "share", f"{RELEASE}.data/data/share"),
        }
        descriptions = {"METADATA": METADATA, "WHEEL": about, "entry_points.txt": ENTRY_POINTS}
        write_wheel(Path(wheel_directory, name), files, descriptions)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """What `make dist` gives, with the metadata that a package index wants."""
    with configured() as build:
        run(build, "make", "--silent", "distdir")
        (build / RELEASE / "PKG-INFO").write_text(METADATA, encoding="utf-8")
        return Path(shutil.make_archive(os.path.join(sdist_directory, RELEASE), "gztar", build, RELEASE)).name
