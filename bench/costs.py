"""How fast and how small ptxlint is. Each measure prints its figures, and returns whether they meet the goal."""

from __future__ import annotations

import os
import random
import re
import statistics
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path

from corpus import Corpus
from program import ptxlint, report, run

LEAST_LEAD_OVER_PTXAS, PTXAS_SECONDS, OLDEST_PTXAS_ARCH = 50, 60, 75
MOST_PROCESS_SECONDS, MOST_KERNEL_SECONDS, LEAST_QUICK_KERNELS = 0.005, 0.020, 0.99
LEAST_GAIN_ON_TWO_THREADS, TRIES = 1.8, 5
MOST_DUMP_MEGABYTES, MOST_CORPUS_MEGABYTES = 100, 400

# A faulty kernel and its mended twin, so this is more work than one kernel is.
ORDINARY_KERNEL = Path(__file__).resolve().parents[1] / "examples" / "missing_barrier.cu.ptx"


def from_each_set_in_turn(corpus: Corpus) -> Iterator[Path]:
    """Tiny files would measure how a process starts, and one huge file could take all of ptxas's time."""
    chance = random.Random(corpus.seed)
    files = [file for file in corpus.files if 5e4 < file.stat().st_size < 3e6]
    sets = [list(members) for _, members in groupby(files, key=lambda file: file.parent)]
    for turn in zip_longest(*(chance.sample(members, len(members)) for members in sets)):
        yield from filter(None, turn)


def ptxas_arch(file: Path) -> str:
    target = re.search(r"\.target\s+(sm_(\d+)\w*)", file.read_text(errors="replace"))
    return target[1] if target and int(target[2]) >= OLDEST_PTXAS_ARCH else f"sm_{OLDEST_PTXAS_ARCH}"


def speed(corpus: Corpus) -> bool:
    """CPU time on one thread, against that of ptxas on the same files"""
    ours = theirs = parsing = megabytes = 0.0
    for file in from_each_set_in_turn(corpus):
        assembly = run("ptxas", "-c", f"-arch={ptxas_arch(file)}", file, "-o", os.devnull)
        if assembly.status == 0:
            theirs += assembly.cpu_seconds
            ours += ptxlint("-j1", file).cpu_seconds
            parsing += ptxlint("-j1", "--syntax-only", file).cpu_seconds
            megabytes += file.stat().st_size / 1e6
        if theirs > PTXAS_SECONDS:
            break
    if not ours:
        print("ptxas took none of the files")
        return False
    print(f"{megabytes:.1f} MB: ptxlint {ours:.2f} s, ptxas {theirs:.1f} s, {theirs / ours:.0f} times faster; "
          f"{ours / parsing:.1f} times the {parsing:.2f} s of the parser alone")
    return theirs >= LEAST_LEAD_OVER_PTXAS * ours


def process(corpus: Corpus) -> bool:
    """wall time of the whole process for a file with one ordinary kernel"""
    seconds = statistics.median(ptxlint(ORDINARY_KERNEL).wall_seconds for _ in range(101))
    print(f"{ORDINARY_KERNEL.name}: {1000 * seconds:.1f} ms")
    return seconds < MOST_PROCESS_SECONDS


def kernels(corpus: Corpus) -> bool:
    """time for the analysis of each kernel, as --stats gives it"""
    times = sorted(kernel["stats"]["seconds"] for kernel in report("-j1", "--stats", *corpus.files)["kernels"])
    quick = sum(1 for seconds in times if seconds < MOST_KERNEL_SECONDS) / len(times)
    print(f"{quick:.1%} of {len(times)} kernels take under {1000 * MOST_KERNEL_SECONDS:.0f} ms; "
          f"the median takes {1000 * statistics.median(times):.1f} ms, and the slowest {1000 * times[-1]:.0f} ms")
    return quick >= LEAST_QUICK_KERNELS


def compare_threads(name: str, files: list[Path]) -> bool:
    """The best of several tries, since anything else that runs takes its time from the second thread."""
    tries = [[ptxlint(option, "--format=json", *files) for option in ("-j1", "-j2")] for _ in range(TRIES)]
    one, two = (min(done.wall_seconds for done in runs) for runs in zip(*tries))
    is_same = len({done.output for pair in tries for done in pair}) == 1
    print(f"{name}: -j1 {one:.2f} s, -j2 {two:.2f} s, {one / two:.2f} times as fast, "
          f"with {'the same' if is_same else 'DIFFERENT'} output")
    return is_same and one >= LEAST_GAIN_ON_TWO_THREADS * two


def threads(corpus: Corpus) -> bool:
    """wall time with -j2 against -j1, on many files and on the dump"""
    gains_on_files = compare_threads(f"{len(corpus.files)} files", corpus.files)
    return compare_threads("the dump", [corpus.dump]) and gains_on_files


def memory(corpus: Corpus) -> bool:
    """peak resident memory with -j2, on the dump and on everything"""
    dump = ptxlint("-j2", corpus.dump).peak_megabytes
    everything = ptxlint("-j2", corpus.dump, *corpus.files).peak_megabytes
    print(f"the dump: {dump:.0f} MB; the whole corpus: {everything:.0f} MB")
    return dump < MOST_DUMP_MEGABYTES and everything < MOST_CORPUS_MEGABYTES
