"""What the inputs stand for, and that status 0 means that it was checked."""

import json
import os
import shutil

from harness import CLEAN, FAULTY, HEADER, RACY, entry, fault, module, race
from toolchain import StandInTest, needs

REAL_NVCC = shutil.which("nvcc")


class NothingChecked(StandInTest):
    def test_empty_inputs(self):
        (self.folder / "empty").mkdir()
        for words in [self.write("e.ptx", ""), self.write("c.ptx", "// only this\n"), "-", "empty"]:
            self.assertIn("nothing to check", self.ptxlint(words, status=2).stderr)
        self.ptxlint("-p", self.write("compile_commands.json", "[]"), status=2)

    def test_file_with_no_kernel_is_fine(self):
        self.ptxlint(self.write("k.ptx", HEADER), self.write("k.cu", HEADER), status=0)

    def test_each_kernel_glob_must_match(self):
        self.write("k.ptx", CLEAN)
        self.assertIn("--kernel=typo", self.ptxlint("k.ptx", "--kernel=k", "--kernel=typo", status=2).stderr)
        self.ptxlint("k.ptx", "--changed", "--kernel=typo", status=0)

    def test_all_is_excluded(self):
        self.write_build((f"../{self.write('k.cu', RACY)}", "nvcc -c ../k.cu"))
        self.write(".ptxlint.json", {"exclude": ["*"]})
        self.ptxlint("-p", "build", status=2)
        self.ptxlint(".", status=2)
        self.assertIn("excludes it", self.ptxlint("k.cu", status=0).stderr)
        self.write(".ptxlint.json", {"exclude": ["k.cu"]})
        self.assertIn("excludes it", self.ptxlint("k.cu", self.write("other.ptx", CLEAN), status=0).stderr)
        for glob in ["", "./", "."]:
            self.write(".ptxlint.json", {"exclude": [glob]})
            self.assertIn("exclude: a glob", self.ptxlint("k.cu", status=2).stderr)

    def test_language_in_an_options_file(self):
        self.write("k.cpp", RACY)
        self.write("build/flags.rsp", "-x cu")
        for command in ["nvcc --options-file flags.rsp -c ../k.cpp", "cd . && nvcc_wrapper -c ../k.cpp && ls"]:
            self.write_build(("../k.cpp", command))
            self.ptxlint("-p", "build", status=1)


class Folders(StandInTest):
    def test_cuda_files(self):
        self.write("src/k.cu", RACY)
        for name in [".git/k.cu", "env/pyvenv.cfg", "env/lib/k.cu", "out/CMakeFiles/k.cu", "src/._k.cu"]:
            self.write(name, RACY)
        self.assertEqual(self.checked(".", status=1), ["src/k.cu.ptx"])
        self.write("other.ptx", CLEAN)
        self.assertEqual(self.checked(".", status=1), ["other.ptx", "src/k.cu.ptx"])

    def test_hidden_folder_of_the_users(self):
        self.write("k.cu", CLEAN)
        self.write(".ci/h.cu", RACY)
        self.assertEqual(self.checked(".", status=1), [".ci/h.cu.ptx", "k.cu.ptx"])

    def test_ptx_never_stands_for_its_source(self):
        self.write("k.cu", RACY)
        self.write("k.ptx", CLEAN)
        self.assertEqual(self.checked(".", status=1), ["k.ptx", "k.cu.ptx"])
        self.write("k.cu", '#include "gone.h"\n' + RACY)
        self.ptxlint(".", status=2)

    def test_kernel_in_a_cpp_file(self):
        self.write("other.ptx", CLEAN)
        self.write("host.cpp", '#ifndef __global__\n#define __global__\n#include "gone.h"')
        self.write("k.cpp", RACY.replace(" k(", " __global__("))
        self.assertEqual(self.checked(".", status=1), ["other.ptx", "k.cpp.ptx"])
        self.write("k.cpp", '#include "gone.h"\n__global__ void k() {}')
        self.ptxlint(".", status=2)

    def test_file_that_the_build_leaves_out(self):
        self.write("inc/k.h", RACY)
        self.write("src/built.cu", CLEAN)
        self.write("src/new.cu", '#include "k.h"\n')
        self.write_build(("../src/built.cu", "nvcc -I../inc -c ../src/built.cu"))
        self.ptxlint("-p", "build", status=0)
        for words in [["."], ["src"], ["-p", "build", "src"]]:
            self.assertEqual(self.checked(*words, status=1), ["src/built.cu.ptx", "src/new.cu.ptx"])
        self.write("src/new.cu", '#include "gone.h"\n')
        self.ptxlint(".", status=2)

    def test_flags_of_a_build_above_or_below(self):
        self.write("p/inc/k.h", RACY)
        self.write("p/src/k.cu", '#include "k.h"\n')
        self.write("p/.git/HEAD", "")
        self.write_build(("../src/k.cu", "nvcc -I../inc -c ../src/k.cu"), folder="p")
        for name, cwd in [(".", "."), ("src", "p"), ("src/k.cu", "p"), ("k.cu", "p/src"), ("../src", "p/build")]:
            self.ptxlint(name, cwd=cwd, status=1)
        self.ptxlint("src/k.cu", "--", "-DOWN", cwd="p", status=1)
        (self.folder / "p/build").rename(self.folder / "p/out")
        (self.folder / "p/build").mkdir()
        self.write("p/.ptxlint.json", {"build": "out"})
        self.ptxlint(".", status=1)

    def test_only_a_part_of_another_file_need_not_compile(self):
        self.write("main.cu", HEADER + '#include "part.cu"\n')
        self.write("part.cu", entry("") + '// #include "gone.h"')
        self.assertEqual(self.checked("."), ["main.cu.ptx"])
        self.write("bad.cu", '#include "gone.h"')
        self.ptxlint(".", status=2)

    def test_folder_of_headers_and_folder_of_a_build(self):
        self.write("inc/k.h", RACY)
        self.write("k.cu", '#include "k.h"\n')
        self.write_build(("../k.cu", "nvcc -I../inc -c ../k.cu"))
        self.ptxlint("-p", "build", "inc", status=1)
        self.ptxlint("build", status=1)

    def test_tree_with_a_build_and_cmakes_own_ptx(self):
        self.write("inc/k.h", RACY)
        self.write("k.cu", '#include "k.h"\n')
        self.write("build/CMakeFiles/CMakeCUDACompilerId.ptx", HEADER)
        self.write("other.ptx", CLEAN)
        self.write("out/k.ptx", CLEAN)
        self.ptxlint(".", status=2)
        self.write_build(("../k.cu", "nvcc -I../inc -c ../k.cu"))
        self.assertEqual(self.checked(".", status=1), ["other.ptx", "out/k.ptx", "k.cu.ptx"])

    def test_header_of_macros_with_no_build(self):
        self.write("k.cu", '#include "sync.h"\n' + entry(race(None, None), line=None))
        self.ptxlint(self.write("sync.h", HEADER), status=1)

    @needs("nvcc")
    def test_template_that_only_a_cpp_file_launches(self):
        body = "__shared__ T s[256]; s[threadIdx.x] = o[threadIdx.x]; o[threadIdx.x] = s[255 - threadIdx.x];"
        self.write("t.cuh", f"template <class T> __global__ void r(T *o) {{ {body} }}\n")
        self.write("u.cpp", '#include "t.cuh"\nvoid f(int *o) { r<<<1, 256>>>(o); }\n')
        for name in [".", "t.cuh"]:
            self.ptxlint(name, f"--nvcc={REAL_NVCC}", status=1)

    def test_header_with_a_kernel_that_the_build_never_reads(self):
        self.write_build((f"../{self.write('k.cu', CLEAN)}", "nvcc -c ../k.cu"))
        self.write("new.h", RACY.replace(" k(", " __global__("))
        self.ptxlint(".", status=1)

    def test_header_of_templates_with_no_build(self):
        self.write("inc/k.cuh", HEADER + ".global .u32 __device__;\n")
        self.ptxlint("inc/k.cuh", status=0)
        self.write("k.cu", '#include "k.cuh"\n' + entry(race(None, None), line=None))
        for name in ["inc/k.cuh", "inc"]:
            self.ptxlint(name, self.write("other.ptx", CLEAN), status=2)
            self.ptxlint(name, "--", "-Iinc", status=1)


class Outputs(StandInTest):
    def test_no_option_replaces_a_file_of_another_kind(self):
        self.write("k.ptx", RACY)
        others = {"a.cu": "int x;\n", "k.ptx": RACY, ".ptxlint.json": '{"version": 1}', "list.json": "[]", "e.cu": ""}
        for name, text in others.items():
            self.write(name, text)
            (self.folder / "link").unlink(missing_ok=True)
            (self.folder / "link").symlink_to(name)
            for words in [f"--write-baseline {name}", "--write-baseline=link", f"--prune-baseline --baseline={name}"]:
                self.ptxlint(*words.split(), "k.ptx", status=2)
                self.assertEqual((self.folder / name).read_text(), text)


class Builds(StandInTest):
    def test_source_that_another_includes(self):
        self.write("impl.cu", HEADER)
        self.write("main.cu", '#include "impl.cu"\n' + entry(race(None, None), line=None))
        self.write("unrelated.cu", '#include "not_generated_yet.h"\n')
        self.write_build(*((f"../{name}.cu", f"nvcc -c ../{name}.cu") for name in ["impl", "main", "unrelated"]))
        self.assertEqual(self.checked("-p", "build", "impl.cu", status=1), ["main.cu.ptx"])

    def test_header_with_a_kernel_that_nothing_includes(self):
        self.write_build((f"../{self.write('k.cu', CLEAN)}", "nvcc -c ../k.cu"))
        self.ptxlint("-p", "build", self.write("new.h", RACY.replace(" k(", " __global__(")), status=1)

    def test_header_whose_only_includer_the_build_leaves_out(self):
        self.write_build((f"../{self.write('k.cu', CLEAN)}", "nvcc -c ../k.cu"))
        self.write("t.cuh", HEADER)
        self.write("new.cu", '#include "t.cuh"\n' + entry(race(None, None), line=None))
        self.ptxlint("-p", "build", "t.cuh", status=1)
        self.write(".ptxlint.json", {"build": "build"})
        self.ptxlint("t.cuh", status=1)

    def test_a_configuration_adds_to_the_flags_of_the_nearest_build(self):
        self.write_build((f"../{self.write('k.cu', CLEAN)}", "nvcc -DFAST -c ../k.cu"))
        for config in [{"nvcc-flags": ["-DONE"]}, {"nvcc-flags": ["-DTWO"], "sources": ["k.cu"]}]:
            self.write(".ptxlint.json", config)
            self.ptxlint("k.cu", status=0)
            self.assertLessEqual({"FAST", config["nvcc-flags"][0][2:]}, set(self.calls()[-1]))

    def test_flags_on_the_command_line_follow_those_of_the_nearest_build(self):
        self.write_build((f"../{self.write('k.cu', CLEAN)}", "nvcc -DFAST -c ../k.cu"))
        self.ptxlint("k.cu", "--", "-arch=sm_80", status=0)
        self.assertLessEqual({"FAST", "-arch=compute_80"}, set(self.calls()[-1]))

    def configure(self, tree, flag, mark="CMakeCache.txt", time=1000):
        entry = {"directory": str(self.folder / tree), "file": str(self.folder / "src/k.cu"), "command": f"nvcc {flag}"}
        self.write(f"{tree}/{mark}", "")
        os.utime(self.folder / self.write(f"{tree}/compile_commands.json", json.dumps([entry])), (time, time))

    def test_newest_build_tree_of_any_name(self):
        self.write("src/k.cu", CLEAN)
        self.write("CMakeLists.txt", "")
        self.write("meson.build", "")
        trees = {"cmake-build-debug": "CMakeCache.txt", "out/build/x64": "CMakeCache.txt", "_b": "meson-info/x"}
        for number, (tree, mark) in enumerate(trees.items()):
            self.configure(tree, f"-DTREE{number}", mark, 1000 + number)
            for words in [["src/k.cu"], ["src"], ["."], ["--changed", "src/k.cu"]]:
                self.ptxlint("--no-cache", *words, status=0)
                self.assertEqual([f"TREE{number}" in call for call in self.calls()], [True], (tree, words))

    def test_build_of_another_project_is_not_taken(self):
        self.write("src/k.cu", CLEAN)
        self.write("CMakeLists.txt", "")
        self.write("vendored/CMakeLists.txt", "")
        self.configure("vendored", "-DOTHER")
        self.configure("notes", "-DOTHER", mark="README")
        self.ptxlint("src/k.cu", status=0)
        self.assertNotIn("OTHER", self.calls()[-1])

    def test_an_empty_list_does_not_cost_a_file_its_flags_in_silence(self):
        self.write("compile_commands.json", "[]")
        for words in [["-p", ".", self.write("k.cu", CLEAN)], ["k.cu"], ["."]]:
            self.assertIn("lists no file", self.ptxlint(*words, status=2).stderr)

    def test_header_named_from_a_folder_of_the_repository(self):
        (self.folder / ".git").mkdir()
        self.write("inc/t.cuh", HEADER)
        self.write("k.cu", '#include "inc/t.cuh"\n' + entry(race(None, None), line=None))
        self.ptxlint("t.cuh", cwd="inc", status=1)

    def test_copied_tree(self):
        old = self.folder / "old"
        self.write("old/inc/k.h", CLEAN)
        self.write("old/src/k.cu", '#include "k.h"\n')
        step = {"file": f"{old}/src/k.cu", "command": f"nvcc -I{old}/inc -c {old}/src/k.cu"}
        self.write("old/build/compile_commands.json", json.dumps([step | {"directory": f"{old}/build"}]))
        self.write("old/compile_commands.json", json.dumps([step | {"directory": str(old)}]))
        shutil.copytree(old, self.folder / "new")
        shutil.copytree(old / "build", old / "build2")
        self.write("new/inc/k.h", RACY)
        for build in ["build", "."]:
            self.ptxlint("-p", build, cwd="new", status=1)
            self.ptxlint("-p", build, cwd="old", status=0)
        self.ptxlint("-p", "build2", cwd="old", status=0)
        shutil.rmtree(old)
        self.ptxlint("-p", "build", "inc/k.h", cwd="new", status=1)

    @needs("ninja")
    def test_ninja_file_of_an_extension(self):
        source = self.folder / self.write("csrc/k.cu", RACY)
        self.write(
            "build/temp.linux-x86_64-cpython-311/build.ninja",
            f"rule cuda\n  command = nvcc -DTORCH --compiler-options '-fPIC' -c $in -o $out\n"
            f"rule link\n  command = c++ $in -shared -o $out\nbuild k.o: cuda {source}\nbuild k.so: link k.o\n",
        )
        for words in [["build"], ["-p", "build"], ["build/temp.linux-x86_64-cpython-311"]]:
            self.assertEqual(self.checked(*words, status=1), ["csrc/k.cu.ptx"])
        self.assertIn("TORCH", self.calls()[0])


class Configured(StandInTest):
    def setUp(self):
        super().setUp()
        self.write("inc/k.h", RACY)
        self.write("src/k.cu", '#include "k.h"\n')
        self.write("attic/old.cu", '#include "gone.h"\n')
        self.write(".git/HEAD", "")

    def test_sources_flags_and_architectures(self):
        self.write(".ptxlint.json", {"sources": ["src"], "nvcc-flags": ["-Iinc"], "architectures": ["sm_90a"]})
        for words, cwd in [([], "."), (["inc/k.h"], "."), (["src/k.cu"], "."), (["src"], ".")]:
            self.assertEqual(self.checked(*words, cwd=cwd, status=1), ["src/k.cu.sm_90a.ptx"])
        self.assertEqual(self.checked("--", "-arch=sm_80", cwd="src", status=1), ["k.cu.sm_80.ptx"])
        self.assertIn("attic/old.cu", self.ptxlint(".", status=2).stderr)

    def test_mistyped_source(self):
        self.write(".ptxlint.json", {"sources": ["src", "scr"], "nvcc-flags": ["-Iinc"]})
        self.assertIn("'scr' matches no", self.ptxlint(status=2).stderr)

    def test_sources_stand_in_for_a_build_that_is_not_there(self):
        self.write(".ptxlint.json", {"build": "build"})
        self.ptxlint(status=2)
        self.write(".ptxlint.json", {"build": "build", "sources": ["src/*.cu"], "nvcc-flags": ["-Iinc"]})
        self.assertEqual(self.checked(status=1), ["src/k.cu.ptx"])
        self.write_build(("../src/k.cu", "nvcc -arch=sm_80 -c ../src/k.cu"))
        self.assertEqual(self.checked(status=1), ["src/k.cu.sm_80.ptx"])

    def test_it_cannot_choose_a_program(self):
        for name in ["tools/g++", "tools/nvcc"]:
            (self.folder / self.write(name, f"#!/bin/sh\ntouch {self.folder}/ran\n")).chmod(0o755)
        self.write("tools/flags", "-wrapper tools/g++")
        for flags in [
            "-ccbin tools/g++", "-ccbin=tools", "-ccbin /bin/sh", "-Xcompiler -B,tools", "-Xcompiler -specs=x",
            "-Xcompiler -fplugin=x.so", "-Xcompiler @tools/flags", "-Wp,-wrapper,x", "-Xcicc -x", "-ldir tools",
            "-Xcompiler -D,@tools/flags",
        ]:
            with self.subTest(flags):
                self.write(".ptxlint.json", {"sources": ["src"], "nvcc-flags": ["-Iinc", *flags.split()]})
                self.ptxlint(status=2)
                self.write(".ptxlint.json", {"build": "build"})
                self.write_build(("../src/k.cu", f"nvcc -I../inc {flags.replace('tools', '../tools')} -c ../src/k.cu"))
                self.ptxlint(status=2)
                self.assertEqual(self.calls(), [])
        self.write_build(("../src/k.cu", "../tools/nvcc -I../inc -Xcompiler -fPIC,-Wall -c ../src/k.cu"))
        self.ptxlint(status=1)
        self.assertFalse((self.folder / "ran").exists())
        self.ptxlint("-p", "build", status=2)
        self.assertTrue((self.folder / "ran").exists())


class Excluded(StandInTest):
    def shows(self, body):
        self.write(".ptxlint.json", {"exclude": ["third_party"]})
        for name in ["k.cu", "third_party/t.h"]:
            self.write(name, "\n" * 20)
        self.write("k.ptx", module(entry(body), files=("k.cu", "third_party/t.h")))
        return bool(self.findings("k.ptx", "--fail-on=never", status=0))

    def test_missing_barrier_between_accessors_is_the_users(self):
        self.assertTrue(self.shows(race(4, [5, (2, 9)])))
        self.assertTrue(self.shows(race([4, (2, 8)], 5)))
        self.assertTrue(self.shows(race([4, (2, 8)], [5, (2, 9)])))

    def test_fault_within_one_call_is_not(self):
        self.assertFalse(self.shows(race([4, (2, 8)], [4, (2, 9)])))
        self.assertFalse(self.shows(fault([4, (2, 8)], [4, (2, 9)])))


class Kernels(StandInTest):
    def test_counted_once_for_all_architectures(self):
        for arch in ["80", "90"]:
            self.write(f"{arch}.ptx", CLEAN.replace("sm_90", f"sm_{arch}"))
        dump = "".join((self.folder / f"{arch}.ptx").read_text() for arch in ["80", "80", "90", "90"])
        self.assertIn("in 2 kernels", self.ptxlint(self.write("lib.ptx", dump), status=0).stdout)
        self.write("k.cu", CLEAN)
        self.assertIn("in 1 kernel:", self.ptxlint("k.cu", "--", "-arch=all", status=0).stdout)

    def test_suffix_of_an_architecture_is_shown(self):
        (kernel,) = self.report(self.write("k.ptx", FAULTY), "--arch=sm_90a", status=1)["kernels"]
        self.assertEqual(kernel["arch"], "sm_90a")

    def test_many_sections(self):
        forms = ["k{}", "k{}*", "*k{}", "?{}", "[k]{}"]
        sections = {forms[n % 5].format(n): {"block": n} for n in range(100, 200)}
        self.write(".ptxlint.json", {"kernels": {"*": {"block": 7}} | sections | {"k19?": {"block": 9}}})
        self.write("k.ptx", module(*(entry("", f"k{n}") for n in range(100, 201))))
        blocks = [kernel["block"][0] for kernel in self.report("k.ptx", status=0)["kernels"]]
        self.assertEqual(blocks, [*range(100, 190), *[9] * 10, 7])
