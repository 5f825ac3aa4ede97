"""The whole programs of tests/hosted, through the real nvcc."""

import json
import os
import sys
from pathlib import Path

from toolchain import ToolTest, needs

TESTS = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(TESTS))
from fixture import read_fixture  # noqa: E402
from run_fixtures import Trial  # noqa: E402

KERNEL = "__global__ void fill(float *y, float value, int n) { if (threadIdx.x < n) y[threadIdx.x] = value; }\n"
LAUNCH = "int main() { float *y; cudaMalloc(&y, 100); fill<<<1, 128>>>(y, 1.f, 100); }\n"
DECLARATION = "__global__ void fill(float *y, float value, int n);\n"
LAUNCHER = "static " + KERNEL + 'extern "C" void run(float *y, int n, int block) { fill<<<1, block>>>(y, 1.f, n); }\n'
CALLER = """#include <cuda_runtime.h>
#ifdef __cplusplus
extern "C"
#endif
void run(float *y, int n, int block);
int main() { float *y; cudaMalloc((void **)&y, COUNT); run(y, COUNT, 128); }
"""
TENSOR_MAP = """#include <cuda.h>
__global__ void k(const __grid_constant__ CUtensorMap map) {}
void run(void *p, cuuint64_t *sizes, cuuint64_t *strides) {
    CUtensorMap map;
    cuuint32_t box[] = {64, 32}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, p, sizes, strides, box, steps, {}, {}, {}, {});
    k<<<1, 128>>>(map);
}
"""


@needs("nvcc")
class Programs(ToolTest):
    def test_each_fault_is_found_and_no_other(self):
        listing = self.ptxlint("--list-rules", status=0).stdout
        levels = {line.split()[0]: line.split()[1] for line in listing.splitlines()}
        report = self.report("--no-config", str(TESTS / "hosted"), "--", "-arch=sm_90", status=1, timeout=1800)
        for source in sorted((TESTS / "hosted").glob("*.cu")):
            fixture = read_fixture(source)
            found = [finding for finding in report["findings"] if source.name in finding["ptx"]["file"]]
            for kernel in fixture.kernels:
                mangled = f"{len(kernel.name)}{kernel.name}"
                own = [f for f in found if any(mangled in name for name in [f["kernel"], *f["also_in"]])]
                with self.subTest(f"{source.name}:{kernel.name}"):
                    self.assertEqual(list(Trial(fixture, kernel, False, levels).judge_findings(own)), [])


@needs("nvcc")
class Callers(ToolTest):
    """A launching function in one file, and the sizes in another."""

    def check(self, texts, status):
        files = [self.folder / self.write(name, text) for name, text in texts.items()]
        compilers = {".cu": "nvcc", ".cpp": "g++ -std=gnu++23 -fopenmp", ".c": "gcc -std=c11"}
        self.write_build(*((str(file), f"{compilers[file.suffix]} -DCOUNT=100 -c {file}") for file in files))
        return self.report("-p", "build", status=status)

    def test_caller_in_each_language(self):
        texts = {}
        for suffix in "cpp", "c", "cu":
            texts |= {f"{suffix}/fill.cu": LAUNCHER, f"{suffix}/main.{suffix}": CALLER}
        report = self.check(texts, 1)
        found = {(f["source"]["path"], f["rule"], f["level"]) for f in report["findings"]}
        self.assertEqual(found, {(f"{suffix}/fill.cu", "out-of-bounds", "error") for suffix in ("cpp", "c", "cu")})
        self.assertIn("allocated at main.c", report["findings"][0]["witness"]["story"])

    def test_each_program_has_its_own_caller_and_a_change_is_seen(self):
        mended = CALLER.replace("&y, COUNT", "&y, 4 * COUNT")
        texts = {"a/fill.cu": LAUNCHER, "a/main.cpp": CALLER, "b/fill.cu": LAUNCHER, "b/main.cpp": mended}
        self.assertEqual([f["source"]["path"] for f in self.check(texts, 1)["findings"]], ["a/fill.cu"])
        self.write("a/main.cpp", mended)
        self.assertEqual(self.report("-p", "build", status=0)["findings"], [])

    def test_function_that_two_files_define_is_in_neither(self):
        self.check({"one.cu": LAUNCHER, "two.cu": LAUNCHER, "main.cpp": CALLER}, 0)

    def test_function_that_is_defined_for_the_cpu_too(self):
        for_cpu = 'extern "C" void run(float *y, int n, int block) { y[n - 1] = block; }\n'
        self.check({"fill.cu": LAUNCHER, "cpu.cpp": for_cpu, "main.cpp": CALLER}, 0)
        self.check({"fill.cu": LAUNCHER, "other/cpu.cpp": for_cpu, "app/main.cpp": CALLER}, 0)
        self.check({"app/fill.cu": LAUNCHER, "other/cpu.cpp": for_cpu, "app/main.cpp": CALLER}, 1)

    def test_switch_that_sets_a_macro(self):
        sized = "#ifdef _OPENMP\n#define BYTES 400\n#else\n#define BYTES 100\n#endif\n"
        self.check({"fill.cu": LAUNCHER, "main.cpp": sized + CALLER.replace("&y, COUNT", "&y, BYTES")}, 0)

    def test_comments_make_no_callers_and_too_many_are_noted(self):
        chatter = {f"{i}.cpp": '// run this once\nconst char *word = "run";\n' for i in range(4)}
        self.check({"fill.cu": LAUNCHER, **chatter, "main.cpp": CALLER}, 1)
        self.check({"fill.cu": LAUNCHER} | {f"{i}.c": CALLER for i in range(5)}, 1)
        self.assertIn("fill.cu: it has more callers", self.ptxlint("-p", "build", status=1).stderr)

    def test_block_that_a_switch_settles(self):
        launcher = (
            "static __global__ void sum(int *p) { p[threadIdx.x] = __shfl_sync(0xffff, p[threadIdx.x], 0); }\n"
            "void run(int *p, int threads) { switch (threads) { case 16: sum<<<1, threads>>>(p); } }\n"
        )
        caller = (
            "void run(int *p, int threads);\nint has(const char *), number(const char *), *buffer();\n"
            'int main() { run(buffer(), has("a") ? (has("b") ? number("b") : 0) : 256); }\n'
        )
        (kernel,) = self.check({"sum.cu": launcher, "main.cpp": caller}, 0)["kernels"]
        self.assertEqual((kernel["block"], kernel["block_from"]), ([16, 1, 1], "host"))

    def test_private_names_stay_apart(self):
        private = "static int size() { return %d; }\n"
        launcher = private % 64 + LAUNCHER.replace("1, block", "1, size()")
        caller = private % 400 + CALLER.replace("&y, COUNT", "&y, size()")
        self.check({"fill.cu": launcher, "main.cpp": caller}, 0)
        dump = self.ptxlint("-p", "build", "--dump=launches", status=0).stdout
        self.assertRegex(dump, r"block: 64, 1, 1\n.*\n +p0: y of 400 bytes")

    def test_variable_that_unread_code_may_set(self):
        setter = "static int threads;\nvoid choose(int n) { threads = n; }\n"
        launcher = setter + LAUNCHER.replace("1, block", "1, threads")
        caller = "void set_up();\n" + CALLER.replace("cudaMalloc((void **)&y, ", "set_up(); cudaMalloc(&y, 4 * ")
        self.check({"fill.cu": launcher, "main.cpp": caller}, 0)

    def test_caller_that_does_not_compile(self):
        self.check({"fill.cu": LAUNCHER, "main.cpp": CALLER + "#error no such luck\n"}, 0)
        self.assertRegex(self.ptxlint("-p", "build", status=0).stderr, "main.cpp: .*was not read: .*no such luck")


@needs("nvcc")
class Builds(ToolTest):
    def test_launch_of_a_kernel_in_another_file(self):
        texts = {"a/fill.cu": KERNEL, "a/main.cu": DECLARATION + LAUNCH, "b/fill.cu": KERNEL}
        files = [self.write(name, text) for name, text in texts.items()]
        self.write_build(*((str(self.folder / name), f"nvcc -O3 -c {self.folder / name}") for name in files))
        report = self.report("-p", "build", status=1)
        (finding,) = report["findings"]
        self.assertEqual((finding["source"]["path"], finding["witness"]["launch"]["path"]), ("a/fill.cu", "a/main.cu"))
        self.assertEqual([len(kernel["launches"]) for kernel in report["kernels"]], [1, 0])

    def test_flags_that_change_the_host_code(self):
        self.write("k.cu", "static " + KERNEL + LAUNCH)
        flags = "-rdc=true", "-O3", "--default-stream=per-thread", "-Xcompiler=-fPIC"
        self.assertEqual(self.rules("k.cu", "--", *flags, status=1), ["out-of-bounds"])

    def test_host_code_that_does_not_compile(self):
        self.write("k.cu", KERNEL + LAUNCH + "#ifndef __CUDA_ARCH__\n#error not for the host\n#endif\n")
        done = self.ptxlint("--format=json", "k.cu", status=0)
        self.assertRegex(done.stderr, "host code was not read: .*not for the host")
        self.assertEqual([kernel["block_from"] for kernel in json.loads(done.stdout)["kernels"]], ["inferred"])

    def test_box_of_a_tensor_map(self):
        self.write("k.cu", TENSOR_MAP)
        done = self.ptxlint("--dump=launches", "k.cu", "--", "-arch=sm_90", status=0)
        self.assertIn("a box of 4096 bytes", done.stdout)

    def test_the_dumps_show_every_launch(self):
        self.write("k.cu", KERNEL + LAUNCH.replace("; }", ";\nfill<<<1, 16>>>(y, 1.f, 16); }"))
        for dump in "runs", "obligations":
            done = self.ptxlint(f"--dump={dump}", "k.cu", status=0)
            self.assertRegex(done.stdout, r"launch 1, at k.cu:2: block=128x1x1(.*\n)+ launch 2, at k.cu:3: block=16x1")

    def test_nothing_is_left_behind(self):
        self.write("k.cu", KERNEL + LAUNCH)
        (self.folder / "tmp").mkdir()
        self.ptxlint("--no-cache", "k.cu", status=1, env=os.environ | {"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")), ["k.cu", "tmp"])
