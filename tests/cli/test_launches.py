"""Launches from host code and from the user's words. The host code is C here, so that gcc can stand in for nvcc."""

import platform
import sys
import unittest

from harness import HEADER
from lsp_client import ServerTest, codes
from toolchain import ToolTest, needs

STAND_IN = r"""
import os, shutil, subprocess, sys
words = sys.argv[1:]
if words == ["--list-gpu-arch"]:
    sys.exit(print("compute_90"))
stem, ptx = os.path.basename(words[-1])[:-3], words[-1] + ".device"
with open(sys.argv[0] + ".log", "a") as log:
    print("host" if "--keep" in words else "device", file=log)
if "--keep" not in words:
    print("ptx:", words[-1], file=open("/dev/fd/3", "w"), flush=True)
    sys.exit(print(open(ptx).read()))
kept = os.path.join(words[words.index("--keep-dir") + 1], stem)
shutil.copy(ptx, kept + ".ptx")
print("ptx:", words[-1], ptx, file=open(kept + ".cpp1.d", "w"), flush=True)
flags = words[words.index("-Xcompiler") + 1].split(",-MD")[0].split(",")
sys.exit(subprocess.run(["gcc", "-w", "-x", "c", *flags, "-o", words[words.index("-o") + 1], words[-1]]).returncode)
"""

# The kernel is on line 1, for the names of its parameters. It has no guard unless GUARD is replaced.
RUNTIME = """\
void fill(float *y, int n) {}
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct { unsigned x, y, z; } dim3;
int cudaMalloc(void *, size_t), cudaLaunchKernel(void *, dim3, dim3, void **, size_t, void *);
void __cudaRegisterFunction(void *, void *, char *, char *), elsewhere(void *);
__attribute__((constructor)) static void enrol(void) { __cudaRegisterFunction(0, fill, "fill", "fill"); }
#define LAUNCH(grid, block, y, n) do { float *y_ = y; int n_ = n; void *all[] = {&y_, &n_}; \\
    cudaLaunchKernel(fill, (dim3){grid, 1, 1}, (dim3){block, 1, 1}, all, 0, 0); } while (0)
static float *floats(size_t count) { float *p; cudaMalloc(&p, count * sizeof *p); return p; }
"""
FIRST_LINE = RUNTIME.count("\n") + 1

DEVICE = f"""{HEADER}
.visible .entry fill(.param .u64 y, .param .u32 n)
{{
    .reg .b32 %r<5>;
    .reg .b64 %rd<4>;
    .reg .pred %p;
    .loc 1 1 0
    ld.param.u64 %rd1, [y];
    ld.param.u32 %r1, [n];
    mov.u32 %r2, %ctaid.x;
    mov.u32 %r3, %ntid.x;
    mov.u32 %r4, %tid.x;
    mad.lo.s32 %r2, %r2, %r3, %r4;
    setp.lt.s32 %p, %r2, %r1;
    mul.wide.s32 %rd2, %r2, 4;
    add.s64 %rd3, %rd1, %rd2;
    GUARD st.global.u32 [%rd3], %r1;
    ret;
}}
.file 1 "k.cu"
"""


class Program:
    def install(self):
        self.nvcc = self.folder / self.write("bin/nvcc", f"#!{sys.executable} -S{STAND_IN}")
        self.nvcc.chmod(0o755)

    def program(self, body, guard=False, around="int main(int argc, char **argv) { int n = atoi(argv[1]); %s }\n"):
        self.write("k.cu.device", DEVICE.replace("GUARD", "@%p" if guard else ""))
        return self.write("k.cu", RUNTIME + around % body)


on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")


@needs("gcc")
@on_x86
class HostTest(Program, ToolTest):
    def setUp(self):
        super().setUp()
        self.install()

    def launches(self, body, **options):
        (kernel,) = self.report("--fail-on=never", self.program(body, **options), status=0)["kernels"]
        return [(launch["grid"][0], launch["block"][0]) for launch in kernel["launches"]]

    def said(self, body, *words, **options):
        findings = self.findings("--fail-on=never", self.program(body, **options), *words, status=0)
        return [f"{f['level']} {f['rule']}{''.join(f['message'].partition(', unless')[1:])}" for f in findings]


class Reading(HostTest):
    def test_arithmetic(self):
        sizes = ["(n + 255) / 256", "(n + 191) / 192", "n / 7", "n / 2", "n % 8", "n * 3 - 1", "n > 8 ? 8 : n"]
        for size in sizes:
            with self.subTest(size):
                self.assertEqual(self.launches(f"LAUNCH({size}, 64, 0, 0);"), [(size, 64)])
        self.assertEqual(self.launches("LAUNCH((unsigned)n / 7, 1, 0, 0);"), [("n / 7", 1)])
        self.assertEqual(self.launches("LAUNCH((int)ceil(n / 96.), 1, 0, 0);"), [("int(ceil(float(n) / 96))", 1)])

    def test_short_loops_are_followed_and_long_ones_summarised(self):
        found = self.launches("for (int b = 32; b < 256; b *= 2) LAUNCH(1, b, 0, 0);")
        self.assertEqual(found, [(1, 32), (1, 64), (1, 128)])
        self.assertEqual(self.launches("int b = 0; for (int i = 0; i < 999; i++) b++; LAUNCH(2, b, 0, 0);"), [(2, "b")])
        found = self.launches("int b = 9; for (int i = 0; i < n; i++) puts(argv[i]); LAUNCH(2, b, 0, 0);")
        self.assertEqual(found, [(2, 9)])

    def test_what_other_code_can_write_is_unknown(self):
        declared = "struct { int *p; } box; int b = 64, g = 3; box.p = &b; %s; LAUNCH(g, b, 0, 0);"
        for call, block in ('printf("%p", &b)', 64), ('scanf("%d", &b)', "b"), ("elsewhere(&box)", "b"):
            with self.subTest(call):
                self.assertEqual(self.launches(declared % call), [(3, block)])

    def test_structs_and_tables(self):
        body = "static const struct { char c; int b[2]; } all[] = {{1, {32, 96}}}; typeof(*all) one; "
        found = self.launches(body + "memcpy(&one, all, sizeof one); LAUNCH(one.c, one.b[1], 0, 0);")
        self.assertEqual(found, [(1, 96)])

    def test_a_shortcut_to_the_same_size_is_no_choice(self):
        found = self.launches("LAUNCH(n == 0 ? 0 : n * 4, n == 1 ? 5 : n * 4, 0, 0);")
        self.assertEqual(found, [("n * 4", "n == 1 ? 5 : n * 4")])

    def test_dump(self):
        self.program("if (n > 9) LAUNCH(n / 32, 32, floats(n) + 1, n - 1);")
        dump = self.ptxlint("--dump=launches", "k.cu", status=0).stdout
        self.assertIn(f"k.cu:{FIRST_LINE}", dump)
        for line in "if: n > 9", "grid: n / 32, 1, 1", "of n * 4 bytes", "at offset 4", "p1: n - 1":
            self.assertIn(line, dump)


class Judging(HostTest):
    def test_report_names_the_site(self):
        report = self.report(self.program("float *y = floats(1000); LAUNCH(4, 256, y, 1000);"), status=1)
        (finding,), (kernel,) = report["findings"], report["kernels"]
        witness = finding["witness"]
        self.assertEqual((finding["level"], finding["related"], witness["grid"]), ("error", [], [4, 1, 1]))
        self.assertEqual((witness["launch"]["path"], witness["launch"]["line"]), ("k.cu", FIRST_LINE))
        self.assertIn("thread 232 of block 3 writes 4 bytes at offset 4000 of 'y'", witness["story"])
        self.assertEqual((kernel["block"], kernel["block_from"], kernel["verdict"]), ([256, 1, 1], "host", "faulty"))

    def test_one_fault_is_one_finding_however_often_it_is_launched(self):
        launch = "LAUNCH(4, 256, floats(1000), 0);\n"
        (once,) = self.findings(self.program(launch), status=1)
        (twice,) = self.findings(self.program("LAUNCH(9, 128, floats(9), 0);\n" + launch), status=1)
        self.assertEqual(once["fingerprint"], twice["fingerprint"])

    def test_ragged_sizes(self):
        launch = "LAUNCH((n + 127) / 128, 128, floats(n), n);"
        self.assertEqual(self.said(launch), ["warning out-of-bounds, unless n is a multiple of 128"])
        self.assertEqual(self.said(launch, guard=True), [])
        self.assertEqual(self.said("assert(n % 128 == 0);" + launch), [])
        self.assertEqual(self.said(launch, "--assume=n%128==0"), [])
        found = self.said("LAUNCH((n + 127) / 128, 128, floats(n / 4), n);", guard=True)
        self.assertEqual(found, ["error out-of-bounds"])

    def test_sizes_that_may_be_related_convict_nobody(self):
        body = 'int count; scanf("%d %d", &n, &count); LAUNCH((n + 63) / 64, 64, floats(count / 4), n);'
        self.assertEqual(self.said(body, guard=True), [])

    def test_both_sides_of_a_choice(self):
        self.assertEqual(self.said("LAUNCH(1, n == 77 ? 2048 : 64, 0, 0);"), ["error launch-mismatch"])
        self.assertEqual(self.said("if (n < 50) LAUNCH(1, n == 77 ? 2048 : 64, 0, 0);"), [])

    def test_launches_that_share_a_range(self):
        first = "float *y = floats(1000); LAUNCH(2, 256, y, 1000);\n"
        self.assertEqual(self.said(first, guard=True), ["warning short-grid"])
        self.assertEqual(self.said(first + "LAUNCH(2, 256, y + 512, 488);", guard=True), [])

    def test_the_user_outranks_the_host(self):
        launch = "LAUNCH(4, 256, floats(1000), 1000);"
        for words in ["--block=250"], ["--buffer=y=4096"], ["--no-host"]:
            self.assertEqual(self.said(launch, *words), [], words)
        self.assertEqual(self.said(launch, "--param=n=1001", guard=True), ["error out-of-bounds"])
        self.write(".ptxlint.json", {"no-host": True})
        self.assertEqual(self.said(launch), [])

    def test_an_exported_function_has_other_callers(self):
        around = "void run(int block) { %s }\nvoid usual(void) { run(64); }\n"
        found = sorted(self.launches("LAUNCH(1, block, 0, 0);", around=around), key=str)
        self.assertEqual(found, [(1, "block"), (1, 64)])

    def test_one_run_of_nvcc_and_then_none(self):
        self.program("LAUNCH(4, 256, floats(1000), 0);")
        first, second = self.report("k.cu", status=1), self.report("k.cu", status=1)
        self.assertEqual(first, second)
        self.report("--no-cache", "k.cu", status=1)
        self.write("k.cu", "int main() {}\n")
        self.report("k.cu", status=0)
        self.assertEqual((self.folder / "bin/nvcc.log").read_text().split(), ["host", "host", "device"])


class Promises(Program, ToolTest):
    def setUp(self):
        super().setUp()
        self.program("")
        self.write("k.ptx", DEVICE.replace("GUARD", "@%p"))

    def test_a_buffer_with_no_grid(self):
        self.assertEqual(self.rules("k.ptx", "--buffer=0=4*p1", status=0), [])
        self.assertEqual(self.rules("k.ptx", "--buffer=y=4*n-4", status=1), ["out-of-bounds"])

    def test_in_a_comment_and_the_configuration(self):
        comment = "// ptxlint: block=64 buffer=0=2 * (p1 + 1) assume=p1 % 64 == 0 - from the caller\n.visible"
        self.write("commented.ptx", DEVICE.replace("GUARD", "@%p").replace(".visible", comment))
        self.assertEqual(self.rules("commented.ptx", status=1), ["out-of-bounds"])
        self.write(".ptxlint.json", {"kernels": {"fill": {"buffers": {"y": "n"}, "assume": ["n > 100"]}}})
        self.assertEqual(self.rules("k.ptx", status=1), ["out-of-bounds"])

    def test_promises_that_cannot_all_hold(self):
        (kernel,) = self.report("k.ptx", "--assume=p1>5", "--assume=p1<5", status=0)["kernels"]
        self.assertEqual(kernel["verdict"], "unknown")

    def test_a_name_that_the_kernel_lacks(self):
        self.assertIn("'count' is ignored", self.ptxlint("k.ptx", "--buffer=y=count", status=0).stderr)

    def test_mistakes(self):
        mistakes = {
            "--assume=p1 %": "a number or a name at its end",
            "--assume=p1=2": "an operator at '=2'",
            "--assume=gridDim.w": "x, y or z",
            "--assume=1>2": "never holds",
            "--assume=" + "(" * 99: "less nesting",
            "--buffer=0": "'='",
            "--buffer=0=-4": "negative",
            "--param=n=p0": "no plain number",
        }
        for word, message in mistakes.items():
            self.assertIn(message, self.ptxlint(word, "k.ptx", status=2).stderr)


@needs("gcc")
@on_x86
class Editor(Program, ServerTest):
    def test_the_kernels_come_first_until_the_launches_are_cached(self):
        self.install()
        name = self.program("LAUNCH(4, 256, floats(1000), 0);")
        words = f"--nvcc={self.nvcc}", f"--cache-dir={self.folder / 'cache'}"
        client = self.connect(*words)
        self.assertEqual(client.check(name), [])
        self.assertEqual(codes(client.diagnostics(name)), ["out-of-bounds"])
        self.assertEqual(codes(self.connect(*words).check(name)), ["out-of-bounds"])
