#!/usr/bin/env python3
"""Fills DIR/SET/*.ptx with production PTX from packages and the CUDA toolkit. See README.md."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# MB is how much of the library's PTX to keep, in whole modules of at most a third of that each.
# "inf" sets no limit; "raw" keeps cuobjdump's whole dump as one file.
PACKAGES = """
# set    conda-forge package                        library inside it               MB
llama    llama.cpp=7700=cuda130_he6c2680_0          lib/libggml-cuda.so.0.9.5       50
faiss    libfaiss=1.9.0=cuda126h4727808_0_cuda      lib/libfaiss.so                 22
xgboost  libxgboost=3.2.0=cuda129_h54c741a_1        lib/libxgboost.so               22
magma    libmagma=2.8.0=h0af6554_0                  lib/libmagma.so                 25
gromacs  gromacs=2026.3=nompi_cuda_h39c90b0_0       lib.SSE2/libgromacs.so.11.0.0   10
raw      gromacs=2026.3=nompi_cuda_h39c90b0_0       lib.SSE2/libgromacs.so.11.0.0   raw
"""
CUOBJDUMP = "cuda-cuobjdump=13.0.85"
CUTLASS = "cutlass=4.3.5"
TRITON = ["triton=3.6.0", "python=3.12"]

# set: {file in sources/: nvcc flags}
COMPILED = {
    "cub": {
        "cub_sort.cu": "-lineinfo -arch=sm_80",
        "cub_scan.cu": "-lineinfo -arch=sm_75",
        "cub_select.cu": "-lineinfo -arch=sm_90",
        "thrust.cu": "-lineinfo -arch=sm_100 --extended-lambda",
    },
    "debug": {"cub_scan.cu": "-G -arch=sm_80"},
    "cutlass": {
        "cutlass_sm80.cu": "-lineinfo -arch=sm_80 -DNDEBUG --expt-relaxed-constexpr",
        "cutlass_sm90a.cu": "-lineinfo -arch=sm_90a -DNDEBUG --expt-relaxed-constexpr",
    },
}

# For breakages.py, and gathered only when named.
PIPELINES = {f"cutlass_{arch}.cu": f"-lineinfo -arch={arch.replace('sm', 'sm_')} -DNDEBUG --expt-relaxed-constexpr"
             for arch in ("sm90a", "sm100a")}

# Debian package: (target, its OpenCL files that have barriers and that clang 14 compiles as they are).
# darktable calls undefined image functions, which only the cuda target declares .extern, as ptxas demands.
OPENCL = {
    "darktable": ("nvptx64-nvidia-cuda", "bilateral bloom colorreconstruction demosaic_markesteijn"
                  " demosaic_ppg demosaic_vng highpass nlmeans sharpen soften"),
    "python3-silx": ("nvptx64-nvidia-nvcl", "bitonic image/histogram image/max_min"),
}

SOURCES = Path(__file__).resolve().parent / "sources"
KERNEL = re.compile(rb"\.entry\s")
COOPERATION = re.compile(rb"\.shared\b|\b(?:bar|barrier|shfl|atom)\.")


def run(*command: str | Path, cwd: str | Path | None = None, env: dict[str, str] | None = None) -> bytes:
    return subprocess.run(command, check=True, capture_output=True, cwd=cwd, env=env).stdout


def install(spec: str, folder: Path) -> Path:
    """Unpacks one conda-forge package, without its dependencies, and returns its prefix."""
    prefix = folder / spec.replace("=", "-")
    if not any(prefix.glob("conda-meta/*.json")):
        run("micromamba", "create", "-y", "--no-deps", "--override-channels", "-c", "conda-forge",
            "-r", folder / "mamba", "-p", prefix, spec,
            env=os.environ | {"CONDA_OVERRIDE_CUDA": "13.0", "MAMBA_REGISTER_ENVS": "false"})
    return prefix


def sample(modules: list[Path], budget: float) -> list[Path]:
    """A fixed, arbitrary choice of modules whose threads cooperate. Those with atom.cas are rare and go first."""
    ranked = []
    for module in modules:
        text = module.read_bytes()
        if len(text) <= budget / 3 and KERNEL.search(text) and COOPERATION.search(text):
            ranked.append((b".cas." not in text, hashlib.sha256(module.name.encode()).digest(), len(text), module))
    chosen = []
    for *_, size, module in sorted(ranked):
        if size <= budget:
            chosen.append(module)
            budget -= size
    return chosen


def extract(spec: str, library: str, megabytes: str, out: Path, cache: Path) -> None:
    cuobjdump = install(CUOBJDUMP, cache) / "bin/cuobjdump"
    with tempfile.TemporaryDirectory(dir=cache) as scratch:  # an unpacked library can take 2 GB
        binary = install(spec, Path(scratch)) / library
        if megabytes == "raw":
            (out / f"{binary.name}.ptx").write_bytes(run(cuobjdump, "-all", "-ptx", binary))
            return
        run(cuobjdump, "-all", "-xptx", "all", binary, cwd=scratch)
        for module in sample(list(Path(scratch).glob("*.ptx")), float(megabytes) * 1e6):
            module.rename(out / module.name)


def compile_cuda(files: dict[str, str], out: Path, cache: Path) -> None:
    include = [f"-I{install(CUTLASS, cache)}/include"] if any("cutlass" in name for name in files) else []

    def nvcc(name: str) -> None:
        run("nvcc", "-ptx", "-std=c++17", *files[name].split(), *include, SOURCES / name, "-o", out / f"{name}.ptx")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(nvcc, files))


def compile_triton(script: str, out: Path, cache: Path) -> None:
    prefix = cache / "triton"
    env = os.environ | {"CONDA_OVERRIDE_CUDA": "13.0", "MAMBA_REGISTER_ENVS": "false"}
    if not prefix.exists():
        run("micromamba", "create", "-y", "--override-channels", "-c", "conda-forge", "-r", cache / "mamba",
            "-p", prefix, *TRITON, env=env)
    env |= {"CONDA_PREFIX": str(prefix), "TRITON_CACHE_DIR": str(cache / "triton-cache"),
            "TRITON_PTXAS_BLACKWELL_PATH": shutil.which("ptxas") or "ptxas"}
    run(prefix / "bin/python", SOURCES / script, out, env=env)


def compile_opencl(packages: dict[str, tuple[str, str]], out: Path, cache: Path) -> None:
    root = cache / "debian"
    root.mkdir(exist_ok=True)
    run("apt-get", "download", "libclc-14", *packages, cwd=root)
    for archive in root.glob("*.deb"):
        run("dpkg-deb", "-x", archive, root / archive.name.split("_")[0])
    builtins = root / "libclc-14/usr/lib/clc/nvptx64--nvidiacl.bc"
    for package, (target, names) in packages.items():
        for name in names.split():
            for source in (root / package).rglob(f"{name}.cl"):
                run("clang-14", "-S", "-O2", "-cl-std=CL1.2", "-target", target, "-march=sm_70",
                    "-Xclang", "-mlink-builtin-bitcode", "-Xclang", builtins,
                    source, "-o", out / f"{package}-{source.name}.ptx")


def package_sets(table: str) -> dict[str, partial[None]]:
    rows = [line.split() for line in table.splitlines() if line.strip() and not line.startswith("#")]
    for row in rows:
        if len(row) != 4 or not re.fullmatch(r"\w[\w.-]*", row[0]) or not re.fullmatch(r"raw|inf|\d+", row[3]):
            sys.exit(f"gather: expected 'SET PACKAGE LIBRARY MB', found '{' '.join(row)}'")
    return {name: partial(extract, spec, library, megabytes) for name, spec, library, megabytes in rows}


def gather(folder: Path, make: partial[None]) -> str:
    """Makes one set, unless it is there and was made the same way, and describes it."""
    recipe = repr(make.args).encode() + Path(__file__).read_bytes()
    if make.func is compile_cuda:
        recipe += b"".join((SOURCES / name).read_bytes() for name in make.args[0])
    elif make.func is compile_triton:
        recipe += (SOURCES / make.args[0]).read_bytes()
    stamp, digest = folder / ".recipe", hashlib.sha256(recipe).hexdigest()
    if folder.exists() and not stamp.exists():
        raise OSError(f"{folder} was not made by gather; leaving it alone")
    if not stamp.exists() or stamp.read_text() != digest:
        cache = folder.parent / ".cache"
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            out = Path(scratch) / folder.name
            out.mkdir()
            make(out, cache)
            if not any(KERNEL.search(file.read_bytes()) for file in out.iterdir()):
                raise OSError("no kernels found")
            (out / stamp.name).write_text(digest)
            shutil.rmtree(folder, ignore_errors=True)
            out.rename(folder)
    texts = [file.read_bytes() for file in folder.glob("*.ptx")]
    kernels = sum(len(KERNEL.findall(text)) for text in texts)
    return f"{len(texts):4} files {sum(map(len, texts)) / 1e6:6.1f} MB {kernels:5} kernels"


def main() -> int:
    p = argparse.ArgumentParser(description=__doc__)
    p.add_argument("dir", type=Path, metavar="DIR")
    p.add_argument("sets", nargs="*", default=[], metavar="SET", help="default: all but the pipelines")
    p.add_argument("--packages", type=Path, metavar="FILE", help="gather this package table instead")
    args = p.parse_intermixed_args()

    if args.packages:
        if not args.packages.is_file():
            p.error(f"no such file: {args.packages}")
        sets = package_sets(args.packages.read_text())
    else:
        sets = package_sets(PACKAGES)
        sets |= {name: partial(compile_cuda, files) for name, files in COMPILED.items()}
        sets["clang"] = partial(compile_opencl, OPENCL)
    names = args.sets or list(sets)
    sets["cutlass-pipelines"] = partial(compile_cuda, PIPELINES)
    sets["triton-pipelines"] = partial(compile_triton, "triton_pipelines.py")
    if not sets.keys() >= set(names):
        p.error(f"the sets are: {' '.join(sets)}")

    status = 0
    for name in names:
        try:
            print(f"{name:12} {gather(args.dir.resolve() / name, sets[name])}", flush=True)
        except (OSError, subprocess.CalledProcessError) as error:
            detail = getattr(error, "stderr", b"").decode(errors="replace")[-2000:]
            print(f"gather: {name}: {error}\n{detail}".rstrip(), file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
