"""--fix and --diff, with the real nvcc."""

import json
import os
import shutil
import subprocess
import sys
import time

from harness import PTXLINT, RACY, SOURCE
from toolchain import ToolTest, needs

MENDED = SOURCE.replace("    out[", "    __syncthreads();\n    out[")

HELPER = """\
#pragma once
__device__ inline int exchange(int *s, int v)
{
    s[threadIdx.x] = v;
    return s[threadIdx.x ^ 64];
}
"""

CALLER = """\
#include "lib/exchange.cuh"
__global__ void k(int *out)
{
    __shared__ int s[256];
    out[threadIdx.x] = exchange(s, threadIdx.x) + 1;
}
"""


def kernel(body, head="__global__ void k(int *out, const int *in, int n)"):
    return f"{head}\n{{\n    __shared__ int s[256];\n    int t = threadIdx.x, sum = 0;\n{body}    out[t] = sum;\n}}\n"


def marked(text, side):
    """A text whose lines that start with `+` are only there after the fix, and those with `-` only before it."""
    lines = text.splitlines(keepends=True)
    return "".join(" " + line[1:] if line[:2] == side + " " else line for line in lines if line[0] != "+-"[side == "+"])


@needs("nvcc")
class FixTest(ToolTest):
    def read(self, name="k.cu"):
        return (self.folder / name).read_bytes().decode()

    def assert_fix(self, text, *words):
        self.write("k.cu", marked(text, "-"))
        self.ptxlint("k.cu", "--fix", *words, status=0)
        self.assertEqual(self.read(), marked(text, "+"))

    def assert_no_fix(self, text, *words):
        self.ptxlint(self.write("k.cu", text), "--fix", *words, status=1)
        self.assertEqual(self.read(), text)


class Barriers(FixTest):
    def test_one_barrier_for_two_races_and_one_round_the_loop(self):
        body = """\
    __shared__ int u[256];
    for (int i = 0; i < n; i++) {
        s[t] = in[i * 256 + t];  // a remark
        u[t] = in[i];
+       __syncthreads();

        // Then the sums.
        #pragma unroll
        for (int j = 0; j < 4; j++)
            sum += s[(t + 64 * j) % 256];
        sum += u[t ^ 128];
+       __syncthreads();
    }
"""
        self.assert_fix(kernel(body))

    def test_outermost_loop_that_will_do(self):
        body = """\
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            s[t] = in[(i + j) * 256 + t] + s[t];
+       __syncthreads();
        for (int j = 0; j < n; j++)
            sum += s[(t + 32 * j) % 256];
        __syncthreads();
    }
"""
        self.assert_fix(kernel("    s[t] = 0;\n" + body))

    def test_one_barrier_in_a_loop_is_better_than_one_in_it_and_one_before(self):
        body = """\
    s[t] = in[t];
    for (int from = 0; n > 0; n--, from ^= 128) {
+       __syncthreads();
        s[(from ^ 128) + t] = s[from + (t ^ 64)];
    }
    sum = s[t];
"""
        self.assert_fix(kernel(body), "--block=128")

    def test_read_that_the_run_met_before_the_write_above_it(self):
        self.assert_fix(kernel("    if (t == 255) s[0] = n;\n+   __syncthreads();\n    sum = s[0];\n"), "--block=256")

    def test_bodies_with_no_braces(self):
        body = """\
    s[t] = in[t];
    __syncthreads();
-   for (int step = 128; step; step /= 2)
+   for (int step = 128; step; step /= 2) {
        if (t < step)
            s[t] += s[t + step];
+       __syncthreads();
+   }
    sum = s[0];
"""
        self.assert_fix(kernel(body))
        body = """\
    s[t] = in[t];
    __syncthreads();
-   for (int step = 128; step; step /= 2) if (t < step) s[t] += s[t + step];
+   for (int step = 128; step; step /= 2) { if (t < step) s[t] += s[t + step]; __syncthreads(); }
    sum = s[0];
"""
        self.assert_fix(kernel(body))

    def test_macros_tabs_crlf_and_a_byte_order_mark(self):
        body = "\tPUT(s,\n\t    in[t]);\n{}\tif (t < 128)\n\t\tsum = s[t + 128];\n"
        macro = "\ufeff#define PUT(a, v) \\\n\tdo { a[t] = v; } while (0)\n"
        texts = [macro + kernel(body.format(line)) for line in ["", "\t__syncthreads();\n"]]
        before, after = (text.replace("\n", "\r\n") for text in texts)
        self.ptxlint(self.write("k.cu", before), "--fix", status=0)
        self.assertEqual(self.read(), after)

    def test_warp_barrier_where_that_is_enough(self):
        self.assert_fix(kernel("    s[t] = in[t];\n+   __syncwarp();\n    sum = s[t ^ 1];\n"))

    def test_every_instance_of_a_template_counts(self):
        head = "template <int N> __global__ void k(int *out, const int *in)"
        instances = "".join(f"template __global__ void k<{n}>(int *, const int *);\n" for n in (1, 64))
        body = "    s[t] = in[t];\n+   __syncthreads();\n    sum = s[t ^ N];\n"
        self.assert_fix(kernel(body, head) + instances, "--kernel=k<1>")

    def test_branch_is_split_only_if_its_condition_cannot_change(self):
        body = """\
    if (t < 128) {
        s[t] = in[t];
+   }
+   __syncthreads();
+   if (t < 128) {
        sum = s[t ^ 64];
    }
"""
        self.assert_fix(kernel(body), "--block=256")
        for risky in [
            body.replace("(t < 128)", "(t + sum < 128)").replace("s[t] = in[t];", "s[t] = sum++;"),
            body.replace("s[t] = in[t];", "int n = 1; s[t] = n;").replace("^ 64]", "^ 64] + n"),
        ]:
            self.assert_no_fix(kernel(marked(risky, "-")), "--block=256", "--disable=barriers")

    def test_barrier_that_would_diverge_is_refused_even_if_that_is_ignored(self):
        body = "    if (in[t]) {\n        s[t] = 1;\n        sum = s[t ^ 64];\n    }\n"
        self.assert_no_fix("// ptxlint: ignore[barriers]\n" + kernel(body), "--block=256")

    def test_launch_from_the_host_code_and_each_architecture(self):
        body = "    s[t] = in[t];\n#if __CUDA_ARCH__ >= 800\n+   __syncthreads();\n    sum = s[t ^ 32];\n#endif\n"
        self.assert_fix(kernel(body) + "void run(int *out, int *in) { k<<<1, 64>>>(out, in, 0); }\n")

    def test_race_that_no_barrier_mends(self):
        self.assert_no_fix(kernel("    s[t / 2] = in[t];\n    __syncthreads();\n    sum = s[t / 2];\n"))


class OtherFaults(FixTest):
    def test_barrier_moves_out_of_a_branch(self):
        start = "    s[t] = 0;\n    if (t < 48) {\n        s[t] = in[t];\n"
        end = "    sum += s[t ^ 64];\n"
        for middle in [
            "-       __syncthreads();\n    }\n+   __syncthreads();\n",
            "-       __syncthreads();\n    } else {\n        s[t] = in[0] / t;\n-       __syncthreads();\n"
            "    }\n+   __syncthreads();\n",
            "-       __syncthreads();\n+   }\n+   __syncthreads();\n+   if (t < 48) {\n"
            "        sum = s[t + 1];\n    }\n",
        ]:
            with self.subTest(middle):
                self.assert_fix(kernel(start + middle + end), "--block=256")

    def test_atomic_of_too_narrow_a_scope(self):
        body = "-   atomicAdd_block(out, blockIdx.x);\n+   atomicAdd(out, blockIdx.x);\n"
        self.assert_fix(f"__global__ void k(int *out)\n{{\n{body}}}\n")

    def test_fence_on_the_side_that_lacks_it(self):
        text = """\
__device__ int flag;
__global__ void k(int *data, int *out)
{{
    if (blockIdx.x == 0) {{
        *data = 42;
{}       __threadfence();
        atomicExch(&flag, 1);
    }} else {{
        while (atomicAdd(&flag, 0) == 0) {{}}
{}       __threadfence();
        out[blockIdx.x] = *data;
    }}
}}
"""
        for marks, said in [("+ ", "writes the flag has no"), (" +", "reads the flag has no"), ("++", "neither")]:
            with self.subTest(marks):
                self.write("k.cu", marked(text.format(*marks), "-"))
                self.assertIn(said, self.findings("k.cu", "--block=1", "--grid=2", status=1)[0]["message"])
                self.assert_fix(text.format(*marks), "--block=1", "--grid=2")
        narrow = text.format("-       __threadfence_block();\n+", " ")
        self.assert_fix(narrow, "--block=1", "--grid=2")


class Files(FixTest):
    def test_second_run_changes_nothing(self):
        self.write("k.cu", SOURCE)
        (self.folder / "k.cu").chmod(0o640)
        said = self.ptxlint("k.cu", "--fix", status=0).stdout
        self.assertRegex(said, r"k.cu:5:5: fixed: add __syncthreads\(\) before line 5.*\n\nNo .*1 finding fixed")
        before = (self.folder / "k.cu").stat()
        self.assertEqual((self.read(), before.st_mode & 0o777), (MENDED, 0o640))
        self.ptxlint("k.cu", "--fix", status=0)
        self.assertEqual((self.folder / "k.cu").stat().st_mtime_ns, before.st_mtime_ns)

    @needs("git")
    def test_diff_applies_and_the_formats_carry_the_edits(self):
        self.write("a b.cu", SOURCE.rstrip())
        patch = self.ptxlint("a b.cu", "--diff", status=1).stdout
        (finding,) = self.findings("a b.cu", "--diff", status=1)
        point = {"line": 5, "column": 1}
        edit = {"file": "a b.cu", "range": {"start": point, "end": point}, "text": "    __syncthreads();\n"}
        self.assertEqual((finding["fix"], self.findings("a b.cu", status=1)[0]["fix"]), ([edit], None))
        sarif = self.ptxlint("a b.cu", "--diff", "--format=sarif", status=1).stdout
        (result,) = json.loads(sarif)["runs"][0]["results"]
        region = {"startLine": 5, "startColumn": 1, "endLine": 5, "endColumn": 1}
        replacement = {"deletedRegion": region, "insertedContent": {"text": edit["text"]}}
        self.assertEqual(result["fixes"][0]["artifactChanges"][0]["replacements"], [replacement])
        self.assertEqual(self.read("a b.cu"), SOURCE.rstrip())
        self.call("git", "apply", self.write("fix.patch", patch))
        self.assertEqual(self.read("a b.cu"), MENDED.rstrip())

    def test_header_is_mended_through_an_include_folder(self):
        self.write("include/lib/exchange.cuh", HELPER)
        self.write_build(("../src/k.cu", "nvcc -I../include -c ../src/k.cu"))
        self.write("src/k.cu", CALLER)
        self.ptxlint("-p", "build", "--fix", status=0)
        mended = HELPER.replace("    return", "    __syncthreads();\n    return")
        self.assertEqual(self.read("include/lib/exchange.cuh"), mended)

    def test_header_stays_if_another_file_would_suffer(self):
        self.write("lib/exchange.cuh", HELPER)
        self.write("k.cu", CALLER)
        in_a_branch = CALLER.replace("    out[", "    if (threadIdx.x == 0)\n    out[")
        self.write("g.cu", in_a_branch.replace("+ 1;", "+ 1;\n    out[threadIdx.x + 256] = 0;"))
        self.write(".ptxlint.json", {"sources": ["*.cu"], "block": 256})
        self.assertIn("withheld", self.ptxlint("k.cu", "--fix", status=1).stderr)
        self.assertEqual(self.read("lib/exchange.cuh"), HELPER)

    def test_nothing_outside_the_project_is_changed(self):
        self.write("outside/lib/exchange.cuh", HELPER)
        self.write("project/k.cu", CALLER)
        said = self.ptxlint("k.cu", "--fix", "--", "-I../outside", cwd="project", status=1).stderr
        self.assertIn("outside the project", said)
        (self.folder / "project" / "lib").symlink_to("../outside/lib")
        self.ptxlint("k.cu", "--fix", cwd="project", status=1)
        self.assertEqual((self.read("outside/lib/exchange.cuh"), self.read("project/k.cu")), (HELPER, CALLER))

    def test_read_only_file_gets_a_diff_and_stays(self):
        (self.folder / self.write("k.cu", SOURCE)).chmod(0o444)
        self.assertIn("+    __syncthreads();", self.ptxlint("k.cu", "--diff", status=1).stdout)
        self.assertIn("read-only", self.ptxlint("k.cu", "--fix", status=2).stderr)
        self.assertEqual(self.read(), SOURCE)

    def wrap_nvcc(self, action):
        """Runs a line of Python whenever a fix is about to be compiled."""
        script = f"import os, sys, time\nif 'ptxlint-' in sys.argv[-1]: {action}\nos.execv(real, [real, *sys.argv[1:]])"
        self.write("bin/nvcc", f"#!{sys.executable}\nreal = {shutil.which('nvcc')!r}\n{script}\n")
        (self.folder / "bin" / "nvcc").chmod(0o755)

    def test_file_that_changes_meanwhile_is_left_alone(self):
        self.wrap_nvcc(f"open({str(self.folder / 'k.cu')!r}, 'w').write({SOURCE + '// more'!r})")
        self.assertIn("it changed while", self.ptxlint(self.write("k.cu", SOURCE), "--fix", status=2).stderr)
        self.assertEqual(self.read(), SOURCE + "// more")

    def test_killed_run_leaves_no_trace(self):
        self.wrap_nvcc(f"open({str(self.folder / 'started')!r}, 'w'), time.sleep(600)")
        temporary = self.folder / "tmp"
        temporary.mkdir()
        words = [PTXLINT, "--fix", self.write("k.cu", SOURCE)]
        with subprocess.Popen(words, cwd=self.folder, env=os.environ | {"TMPDIR": str(temporary)}) as run:
            while run.poll() is None and not (self.folder / "started").exists():
                time.sleep(0.05)
            self.assertNotEqual(os.listdir(temporary), [])
            run.kill()
        for _ in range(1200):
            time.sleep(0.1 if os.listdir(temporary) else 0)
        self.assertEqual((os.listdir(temporary), self.read()), ([], SOURCE))


class WithoutCompiling(ToolTest):
    def test_ptx_gets_no_fix(self):
        self.write("k.cu", SOURCE)
        self.assertIn("name the CUDA file", self.ptxlint(self.write("k.ptx", RACY), "--fix", status=1).stderr)
        self.assertEqual((self.folder / "k.cu").read_text(), SOURCE)

    def test_options_that_do_not_go_together(self):
        for other in ["--diff", "--syntax-only", "--write-baseline=base.json", "--lsp"]:
            self.assertIn("--fix", self.ptxlint(self.write("k.ptx", RACY), "--fix", other, status=2).stderr)
