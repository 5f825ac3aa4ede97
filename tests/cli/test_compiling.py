"""How sources and builds become calls of nvcc. test_toolkit.py tries the same against the real one."""

import os
import pty

from harness import CLEAN, HEADER, entry
from toolchain import StandInTest


class Flags(StandInTest):
    def flags_for(self, command):
        self.write("k.cu", CLEAN)
        self.write_build(("../k.cu", command))
        self.ptxlint("-p", "build", "-j1", "--no-cache", status=0)
        return [words[: words.index("-w")] for words in self.calls()]

    def test_flags_that_spoil_ptx_are_dropped(self):
        spoilers = "-G -Werror all-warnings -Werror=reorder -Werror -MD -MT k.o -MF k.d -dlto -Xptxas -v -keep -o k.o"
        products = "-E -M -MM -cuda -run --dryrun -fdevice-syntax-only"
        others = "-t4 -e k -Xcompiler -c,-fPIC,-Wall"
        flags = self.flags_for(f"ccache nvcc -O3 {spoilers} {products} {others} -x cu -dc ../k.cu")
        self.assertEqual(flags, [["-O3", "-D__CUDACC_DEBUG__", "-Xcompiler", "-fPIC", "-rdc=true"]])

    def test_quoting_and_options_files(self):
        (self.folder / "inc").mkdir()
        self.write("build/flags.rsp", '-I../inc -isystem="/a b"\r\n')
        (flags,) = self.flags_for(r"""nvcc --options-file flags.rsp -DA=\"x\" '-DB=y z' -c ../k.cu""")
        self.assertEqual(flags, ["-I", f"{self.folder}/inc", "-isystem", "/a b", "-D", r'A=\"x\"', "-D", "B=y z"])

    def test_each_architecture_is_compiled_once(self):
        for flags, archs in {
            "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80": ["80"],
            "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a] -arch sm_86": ["86", "90a"],
            "-arch=compute_80 -code=sm_80,sm_86": ["80"],
            "-gencode code=lto_90,arch=compute_90": ["90"],
            "-arch=all-major": ["75", "90"],
            "-arch=all": ["75", "90"],
            "-arch=sm_80 -arch sm_90": ["90"],
        }.items():
            with self.subTest(flags):
                self.assertEqual(self.flags_for(["nvcc", *flags.split()]), [[f"-arch=compute_{n}"] for n in archs])

    def test_flags_in_the_environment_are_treated_alike(self):
        os.environ["NVCC_APPEND_FLAGS"] = "-G -arch=sm_90"
        self.ptxlint(self.write("k.cu", CLEAN), status=0)
        (words,) = self.calls()
        self.assertEqual([word for word in words if word.startswith(("-G", "-arch"))], ["-arch=compute_90"])

    def test_debugging_keeps_its_macro(self):
        self.ptxlint(self.write("k.cu", CLEAN), "--", "-G", "-arch=sm_80", status=0)
        self.assertIn("-D__CUDACC_DEBUG__", self.calls()[0])

    def test_the_environment_adds_an_architecture(self):
        self.addCleanup(os.environ.pop, "NVCC_APPEND_FLAGS")
        os.environ["NVCC_APPEND_FLAGS"] = "-gencode arch=compute_90,code=sm_90"
        self.ptxlint(self.write("k.cu", CLEAN), "--", "-arch=sm_80", status=0)
        self.assertLessEqual({"-arch=compute_80", "-arch=compute_90"}, {w for call in self.calls() for w in call})

    def test_clang_command(self):
        flags = self.flags_for("clang++ -fPIC -DA -std=gnu++17 --cuda-gpu-arch=sm_80 -x cuda -c ../k.cu")
        self.assertEqual(flags, [["-D", "A", "-std", "c++17", "-arch=compute_80"]])

    def test_commas_of_a_clang_command_are_no_list_to_nvcc(self):
        flags = self.flags_for("clang++ -DPAIR=1,2 -I/a,b -c ../k.cu")
        self.assertEqual(flags, [["-D", r"PAIR=1\,2", "-I", '"/a,b"']])


class Builds(StandInTest):
    def setUp(self):
        super().setUp()
        self.write("inc/h.cuh", entry("", "in_header"))
        self.write("src/a.cu", HEADER + '#include "h.cuh"\n')
        for name in ["src/b.cpp", "src/host.cpp", "lib/c.cu"]:
            self.write(name, CLEAN)
        self.write_build(
            ("../src/a.cu", "nvcc -I../inc -arch=sm_80 -c ../src/a.cu"),
            ("../src/a.cu", "nvcc -I../inc -arch=sm_80 -DOTHER -c ../src/a.cu"),
            ("../src/a.cu", "nvcc -I../inc -arch=sm_80 -c ../src/a.cu -o again.o"),
            ("../src/b.cpp", "nvcc -x cu -c ../src/b.cpp"),
            ("../src/host.cpp", "c++ -c ../src/host.cpp"),
            ("../lib/c.cu", "nvcc -DLIB -c ../lib/c.cu"),
        )
        self.both = ["src/a.cu.sm_80.ptx", "src/a.cu.sm_80.2.ptx"]

    def test_what_each_input_stands_for(self):
        for inputs, expected in {
            "": self.both + ["src/b.cpp.ptx", "lib/c.cu.ptx"],
            "src": self.both + ["src/b.cpp.ptx"],
            "src/b.cpp src/host.cpp": ["src/b.cpp.ptx"],
            "inc/h.cuh": self.both,
            "inc/h.cuh src/a.cu": self.both,
            "lib/c.cu -- -arch=sm_90": ["lib/c.cu.sm_90.ptx"],
            "src/a.cu -- -arch=sm_90": ["src/a.cu.sm_90.ptx", "src/a.cu.sm_90.2.ptx"],
        }.items():
            with self.subTest(inputs):
                self.assertEqual(self.checked("-p", "build", *inputs.split()), expected)

    def test_unchanged_header_is_checked_with_no_call(self):
        self.checked("-p", "build", "inc/h.cuh")
        self.assertEqual(sum("-ptx" in words for words in self.calls()), 2)
        self.assertEqual((self.checked("-p", "build", "inc/h.cuh"), self.calls()), (self.both, []))

    def test_files_that_the_build_never_reads(self):
        done = self.ptxlint("-p", "build", self.write("lib/new.cu", CLEAN), self.write("lone.h", ""), status=0)
        self.assertRegex(done.stderr, "new.cu: .* flags of c.cu\n.*lone.h: .* no CUDA file")
        (words,) = [words for words in self.calls() if "-ptx" in words]
        self.assertEqual((words[:2], words[-1]), (["-D", "LIB"], f"{self.folder}/lib/new.cu"))

    def test_users_options_file_is_in_the_working_folder(self):
        self.write("flags.rsp", "-arch=sm_90")
        self.assertEqual(self.checked("-p", "build", "lib", "--", "-optf", "flags.rsp"), ["lib/c.cu.sm_90.ptx"])

    def test_database_by_another_name(self):
        (self.folder / "build" / "compile_commands.json").rename(self.folder / "build" / "commands.txt")
        self.assertEqual(self.checked("-p", "build/commands.txt", "lib"), ["lib/c.cu.ptx"])

    def test_file_renamed_since_the_build_was_configured(self):
        (self.folder / "src" / "a.cu").rename(self.folder / "src" / "a2.cu")
        report = self.report("-p", "build", "src/a2.cu", status=0)
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["in_header"])
        self.assertEqual([notice["file"] for notice in report["notices"]], ["src/a.cu", "src/a2.cu"])
        self.assertIn("src/a.cu: error: cannot read it", self.ptxlint("-p", "build", status=2).stderr)

    def test_excluded_file_is_not_compiled(self):
        self.write(".ptxlint.json", {"exclude": ["src"]})
        self.assertEqual((self.checked("-p", "build"), len(self.calls())), (["lib/c.cu.ptx"], 1))

    def test_project_that_has_moved(self):
        (self.folder / "new").mkdir()
        for name in ["inc", "src", "lib", "build"]:
            (self.folder / name).rename(self.folder / "new" / name)
        self.assertEqual(self.checked("-p", "build", "src/a.cu", f"--path-map={self.folder}=.", cwd="new"), self.both)


class Failures(StandInTest):
    def error_of(self, *words):
        report = self.report(self.write("good.ptx", CLEAN), *words, status=2)
        self.assertEqual([kernel["file"] for kernel in report["kernels"]], ["good.ptx"])
        (error,) = report["errors"]
        return f"{error['file']}: {error['message']}"

    def test_sources(self):
        self.write("k.cu", '#include "gone.h"')
        self.assertRegex(self.error_of("k.cu"), "k.cu: nvcc failed with status 1:\ngone.h: No such file")
        self.assertRegex(self.error_of("k.cu", "--nvcc=nowhere/nvcc"), "k.cu: .*'nowhere/nvcc'")
        self.assertRegex(self.error_of("k.cu", "--nvcc=true"), "k.cu: nvcc wrote no PTX")
        self.assertRegex(self.error_of("gone.cu"), "gone.cu: cannot read it")
        self.assertRegex(self.error_of(self.write("a$b.cu", CLEAN)), "hands its path to a shell")
        self.assertRegex(self.error_of("k.cu", "--", "-optf", self.write("loop", "-optf loop")), "over 64 options")

    def test_source_among_the_flags(self):
        self.write("k.cu", CLEAN)
        self.assertIn("'other.cu' is among the flags", self.error_of("k.cu", "--", "-DA", "other.cu"))
        self.assertEqual(self.checked("k.cu", "--", "-c", "k.cu", "-o", "k.o"), ["k.cu.ptx"])

    def test_missing_tools(self):
        os.environ["PATH"] = str(self.folder)
        self.assertIn("nvcc is not in PATH", self.error_of(self.write("k.cu", CLEAN)))
        self.assertIn("cuobjdump is not in PATH", self.error_of(self.write("k.o", b"\x7fELF\0")))

    def test_databases(self):
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", self.error_of("-p", "nowhere"))
        for text, said in {"[{": "end of file", "{}": "not a list", '[{"file": "k.cu"}]': "entry 1 needs"}.items():
            self.assertIn(said, self.error_of("-p", self.write("compile_commands.json", text)))


class Progress(StandInTest):
    def test_only_a_terminal_shows_it(self):
        self.assertEqual(self.ptxlint(self.write("k.cu", CLEAN), status=0).stderr, "")
        os.environ["TERM"] = "xterm"
        screen, terminal = pty.openpty()
        self.ptxlint("k.cu", status=0, stderr=terminal)
        os.write(terminal, b"end")
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)
        self.assertRegex(shown, rb"\[1/1\] checking k.cu.*\r\x1b\[Kend$")
