"""The cache of compiled PTX: when it answers, when it must not, and what it survives."""

import os
import signal
import subprocess
import time

from harness import CLEAN, HEADER, PTXLINT, entry
from toolchain import StandInTest


class Cache(StandInTest):
    def setUp(self):
        super().setUp()
        self.write("k.cu", HEADER + '#include "h.cuh"\n')
        self.write("second dir/h.cuh", entry("", "old"))

    def look(self, *words):
        """The kernel that a run sees, and how many times it called nvcc."""
        (kernel,) = self.report("k.cu", *words, "--nvcc-flag=-Ifirst,second dir", status=0)["kernels"]
        return kernel["name"], len(self.calls())

    def start_slow_run(self):
        self.write("k.cu", HEADER + entry("", "old") + "// SLOW")
        run = subprocess.Popen([PTXLINT, "k.cu", "--nvcc-flag=-Ifirst,second dir"], cwd=self.folder,
                               stdout=subprocess.DEVNULL, start_new_session=True)
        while run.poll() is None and not (self.log.exists() and self.log.read_text()):
            time.sleep(0.01)
        self.calls()
        return run

    def test_content_counts_and_time_does_not(self):
        self.assertEqual(self.look(), ("old", 1))
        os.utime(self.folder / "k.cu")
        self.assertEqual(self.look(), ("old", 0))
        header = self.folder / "second dir" / "h.cuh"
        before = header.stat()
        header.write_text(entry("", "new"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.look(), ("new", 1))

    def test_flags_and_compiler_count(self):
        self.look()
        self.assertEqual(self.look("--nvcc-flag=-DX"), ("old", 1))
        self.nvcc.write_text(self.nvcc.read_text() + "\n")
        self.assertEqual(self.look(), ("old", 1))

    def test_new_header_that_hides_the_old(self):
        self.look()
        self.write("first/h.cuh", entry("", "first"))
        self.assertEqual(self.look(), ("first", 1))
        self.write("h.cuh", entry("", "beside"))
        self.assertEqual(self.look(), ("beside", 1))

    def test_each_change_is_seen_once_the_files_have_settled(self):
        (self.folder / "first").mkdir()
        (self.folder / "first" / "h.cuh").symlink_to("../later/h.cuh")
        (self.folder / "later").mkdir()
        self.cache.mkdir()
        for path, name in [("second dir/h.cuh", "new"), ("later/h.cuh", "linked"), ("h.cuh", "beside")]:
            self.look()
            time.sleep(0.05)
            self.assertEqual(self.look()[1], 0)
            (stored,) = self.cache.iterdir()
            self.assertNotEqual(int(stored.read_text().splitlines()[2], 16), 0, "it has no stamp")
            self.write(path, entry("", name))
            time.sleep(0.05)
            self.assertEqual(self.look(), (name, 1))

    def test_off_moved_and_unwritable(self):
        self.assertEqual([self.look("--no-cache"), self.look("--no-cache")], [("old", 1)] * 2)
        self.assertEqual([self.look("--cache-dir=a/b"), self.look("--cache-dir=a/b")], [("old", 1), ("old", 0)])
        self.assertFalse(self.cache.exists())
        done = self.ptxlint(self.write("c.cu", CLEAN), "--cache-dir=k.cu/cache", status=0)
        self.assertIn("cannot write to this cache", done.stderr)

    def test_damaged_entry_is_replaced(self):
        self.look()
        (stored,) = self.cache.iterdir()
        whole = stored.read_bytes()
        for damaged in [b"", whole[:16], whole[:-20], whole.replace(b"old", b"bad")]:
            stored.write_bytes(damaged)
            self.assertEqual(self.look(), ("old", 1))
        self.assertEqual(self.look(), ("old", 0))

    def test_limit_removes_the_least_used_and_only_its_own(self):
        self.write("cache/notes.txt", "x" * 2_000_000)
        for name in "abc":
            self.write(f"{name}.cu", CLEAN + "//" + "x" * 400_000)
        for name, calls in zip("abacab", [1, 1, 0, 1, 0, 1]):
            time.sleep(0.02)  # file times are coarse
            self.ptxlint(f"{name}.cu", "--cache-size=1", status=0)
            self.assertEqual(len(self.calls()), calls, name)
        self.assertEqual(sorted(path.suffix for path in self.cache.iterdir()), [".ptxlint-v3"] * 2 + [".txt"])

    def test_file_saved_during_the_compilation(self):
        run = self.start_slow_run()
        self.write("k.cu", HEADER + entry("", "new"))
        self.assertEqual((run.wait(), self.look()), (0, ("new", 1)))

    def test_killed_run(self):
        run = self.start_slow_run()
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        self.write("k.cu", HEADER + entry("", "new"))
        self.assertEqual([self.look(), self.look()], [("new", 1), ("new", 0)])

    def test_runs_that_share_it(self):
        words = [PTXLINT, "--format=json", *(self.write(f"{n}.cu", HEADER + entry("", f"k{n}")) for n in range(4))]
        runs = [subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, text=True) for _ in range(3)]
        outputs = [run.communicate()[0] for run in runs]
        self.calls()
        self.assertEqual((outputs, self.calls()), ([self.ptxlint(*words[1:], status=0).stdout] * 3, []))
