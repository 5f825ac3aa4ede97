"""Sources and binaries, through the real nvcc and cuobjdump."""

import shutil

from toolchain import ToolTest, needs

HEADER = """\
template <typename T> __device__ void bump(T *p)
{
    T old = *p;
    atomicCAS(p, old, old + STEP);
}
"""

SOURCE = """\
#include "bump.cuh"
__global__ void everywhere(int *p) { bump(p); }
__global__ void newer(int *p)
{
#if __CUDA_ARCH__ >= 900
    atomicCAS(p, *p, *p * 2);
#endif
}
"""


def places(findings):
    return sorted((finding["source"]["file"].rpartition("/")[2], finding["source"]["line"]) for finding in findings)


@needs("nvcc")
class Toolkit(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("my include/bump.cuh", HEADER)
        self.write("k.cu", SOURCE)

    def test_source_and_the_compilers_message(self):
        self.write("a,b/bad.cu", "__global__ void k() { missing(); }\n")
        self.write("a,b/inc/bump.cuh", HEADER)
        self.write("a,b/k.cu", SOURCE)
        report = self.report("bad.cu", "k.cu", "--", "-Iinc", "-DSTEP=1", "-G", status=2, cwd="a,b")
        self.assertIn('identifier "missing" is undefined', report["errors"][0]["message"])
        self.assertEqual(places(report["findings"]), [("bump.cuh", 4), ("k.cu", 6)])
        self.assertEqual(report["findings"][0]["ptx"]["file"], "k.cu.ptx")

    def test_header_in_a_build_for_two_architectures(self):
        archs = "-gencode arch=compute_80,code=lto_80 -gencode arch=compute_90,code=sm_90"
        self.write_build(("../k.cu", f"nvcc '-I../my include' -DSTEP=1 {archs} -Werror all-warnings -dc ../k.cu"))
        log = self.folder / "nvcc.log"
        logging = f'#!/bin/sh\necho "$@" >>"{log}"\nexec "{shutil.which("nvcc")}" "$@"\n'
        (self.folder / self.write("bin/nvcc", logging)).chmod(0o755)
        found = self.findings("-p", "build", "my include/bump.cuh", status=1)
        self.assertEqual(places(found), [("bump.cuh", 4), ("k.cu", 6)])
        log.unlink()
        self.assertEqual(self.findings("-p", "build", status=1), found)
        self.assertFalse(log.exists())

    def test_build_by_clang(self):
        self.write_build(("../k.cu", ["clang++", "-I../my include", "-DSTEP=min(1,2)", "-c", "../k.cu"]))
        self.assertEqual(places(self.findings("-p", "build", status=1)), [("bump.cuh", 4), ("k.cu", 6)])

    @needs("cuobjdump", "ar")
    def test_binaries(self):
        compile_it = ["nvcc", "-Imy include", "-DSTEP=1", "-lineinfo", "k.cu"]
        self.call(*compile_it, "-dc", "-arch=sm_80", "-o", "k.o")
        self.call("ar", "rc", "libk.a", "k.o")
        for name in ["k.o", "libk.a"]:
            found = self.findings(name, status=1)
            self.assertEqual((places(found), found[0]["ptx"]["file"]), ([("bump.cuh", 4)], f"{name}.ptx"))
        self.call(*compile_it, "-fatbin", "-gencode=arch=compute_80,code=sm_80", "-o", "real.fatbin")
        self.assertIn("has no PTX", self.ptxlint("real.fatbin", status=2).stderr)

    @needs("cuobjdump", "ar")
    def test_library_with_a_kernel_that_has_no_ptx(self):
        self.call("nvcc", "-c", self.write("a.cu", "__global__ void a(int *p) { p[threadIdx.x] = 1; }"))
        self.call("nvcc", "-c", self.write("b.cu", "__global__ void b() {}"), "-gencode=arch=compute_80,code=sm_80")
        self.call("ar", "rc", "lib.a", "a.o", "b.o")
        self.assertIn("no PTX for 1 of its kernels, such as b", self.ptxlint("lib.a", status=2).stderr)
        self.ptxlint("lib.a", "--kernel=a", status=0)
