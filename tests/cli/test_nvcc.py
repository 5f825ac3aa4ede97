"""Flags, architectures and the cache, where only the real nvcc and its preprocessor can show what comes of them."""

import os
import signal
import subprocess
import time

from harness import PTXLINT
from toolchain import ToolTest, needs, racy_if


@needs("nvcc")
class Complaints(ToolTest):
    def test_only_source_is_quoted(self):
        self.write("keys.env", 'TOKEN=hunter2\nOTHER="hunter2\n')
        self.write("directive.env", "# hunter2\n")
        (self.folder / "link.h").symlink_to("keys.env")
        for name in ["keys.env", "directive.env", "link.h"]:
            done = self.ptxlint("--format=json", self.write("k.cu", f'#include "{name}"\n'), status=2)
            self.assertNotIn("hunter2", done.stdout + done.stderr)
            self.assertIn(".env: error: it is not plainly source code", done.stdout)
        for name, text in [("sizes.h", "int n = lost;"), ("Core", "__device__ int n = lost;")]:
            self.write("k.cu", f'#include "{self.write(name, text)}"\n')
            self.assertIn("int n = lost;", self.ptxlint("k.cu", status=2).stderr)


@needs("nvcc")
class Flags(ToolTest):
    def check(self, compiler, *flags, status=1):
        self.write_build(("../k.cu", [compiler, *flags, "-c", "../k.cu"]))
        return self.ptxlint("-p", "build", status=status)

    def test_clang_spellings(self):
        names = "ABCDEFGH"
        self.write("k.cu", '#include "g.h"\n' + racy_if(" && ".join(f"defined({name})" for name in names)))
        for name in names:
            self.write(f"build/{name.lower()}.h", f"#define {name}\n")
        flags = "-imacros a.h -Wp,-DB -includec.h --include=d.h -Xclang -include -Xclang e.h -Xarch_device -DF"
        self.check("clang++", *flags.split(), "-iquote", ".", "--include", "h.h", "-std=gnu++2a", "-Wall")

    def test_nvcc_spellings(self):
        self.write("k.cu", racy_if("__CUDA_ARCH__ == 900"))
        self.check("nvcc", "-t4", "-arch=sm_80", "-arch=sm_90", "other.cpp", "-lcublas", "-o", "app")
        self.check("nvcc", "-arch=sm_90", "-arch=sm_80", status=0)

    def test_host_flags_in_pieces(self):
        self.write("k.cu", '#include "a.h"\n' + racy_if("defined(A) && defined(B) && defined(C)"))
        self.write("inc/a.h", "#define A\n")
        self.check("nvcc", *"-Xcompiler -I -Xcompiler=../inc -Xcompiler -Xpreprocessor,-DB -Xcompiler".split(), "-D C")

    def test_list_of_architectures(self):
        test = 'constexpr int to[] = {__CUDA_ARCH_LIST__};\nstatic_assert(to[0] == 800 && to[1] == 900, "");\n'
        self.write("k.cu", test + racy_if(1))
        self.check("nvcc", "-gencode=arch=compute_90,code=sm_90", "-gencode=arch=compute_80,code=sm_80")

    def test_text_stays_text(self):
        text = r"$(touch ran) `touch ran` $HOME '\\'"
        self.write("k.cu", f'static_assert(sizeof(X) == sizeof("{text}"), "");\n#include "h.h"\n' + racy_if(1))
        self.write("build/`touch ran`/h.h", "")
        self.check("clang++", f'-DX="{text}"', "-I`touch ran`", "-DY=\\", "-DZ=;touch ran;", '-DW=\\";touch ran;\\"')
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_no_flag_reaches_the_shell(self):
        self.write("k.cu", racy_if(0))
        for flags in [
            ["-DX=$(touch ran)", "-U`touch ran`", "-isystem", "$(touch ran)", "-DY=\\\\", "-DZ=;touch ran;"],
            ["-Xcompiler", "-DX=1;touch ran;"],
            ["-include", "$(touch ran)"],
            ["-Xcudafe", ";touch ran;"],
            ["-Xcicc", "$(touch ran)"],
            ["-ccbin", "$(touch ran)/g++"],
            ["-std=c++17;touch ran"],
            ["-forward-unknown-to-host-compiler", "-fa;touch ran"],
        ]:
            self.write_build(("../k.cu", ["nvcc", *flags, "-c", "../k.cu"]))
            subprocess.run([PTXLINT, "-p", "build"], cwd=self.folder, capture_output=True)
            self.assertEqual(list(self.folder.rglob("ran")), [], flags)


@needs("nvcc")
class Architectures(ToolTest):
    def look(self, text, *flags, status=1):
        report = self.report(self.write("k.cu", text), "--", *flags, status=status)
        notices = " ".join(notice["message"] for notice in report["notices"])
        return [kernel["arch"] for kernel in report["kernels"]], notices

    def test_those_that_the_file_asks_for(self):
        archs, _ = self.look(racy_if("__CUDA_ARCH__ >= 900"))
        self.assertEqual(archs[1:], ["sm_90"])

    def test_native_on_a_machine_that_may_have_no_gpu(self):
        self.look(racy_if("__CUDA_ARCH__ >= 900"), "-arch=native")

    def test_through_a_macro_in_a_header(self):
        self.write("arch.h", "#define GENERATION (__CUDA_ARCH__ / 100)\n")
        archs, _ = self.look('#include "arch.h"\n' + racy_if("GENERATION >= 9"))
        self.assertEqual(archs[1:], ["sm_90"])

    def test_through_a_macro_of_the_toolkit(self):
        archs, _ = self.look("#include <cub/util_arch.cuh>\n" + racy_if("CUB_PTX_ARCH >= 900"))
        self.assertEqual(archs[1:], ["sm_90"])

    def test_in_a_header_that_is_named_like_the_toolkits(self):
        self.write("include/device_tile_functions.h", racy_if("__CUDA_ARCH__ >= 900"))
        self.assertEqual(self.look('#include "include/device_tile_functions.h"\n')[0][1:], ["sm_90"])

    def test_not_those_that_the_toolkit_or_a_comment_asks_for(self):
        text = "#include <cuda_fp16.h>\n#ifdef __CUDA_ARCH__\n#endif // __CUDA_ARCH__ >= 900\n" + racy_if(1)
        self.assertEqual(len(self.look(text)[0]), 1)

    def test_at_most_two_more(self):
        text = "".join(f"#if __CUDA_ARCH__ == {n}0\nint only_{n};\n#endif\n" for n in [80, 86, 90]) + racy_if(0)
        archs, notices = self.look(text, status=0)
        self.assertEqual(archs[1:], ["sm_80", "sm_90"])
        self.assertIn("not checked for sm_86,", notices)

    def test_one_that_does_not_compile(self):
        _, notices = self.look("#if __CUDA_ARCH__ >= 900\nnonsense\n#endif\n" + racy_if(0), status=0)
        self.assertIn("not checked for sm_90: nvcc failed", notices)

    def test_of_many_named_only_those_that_differ(self):
        flags = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in [75, 80, 86, 87, 89, 90]]
        archs, notices = self.look(racy_if("__CUDA_ARCH__ == 860"), *flags)
        self.assertEqual(archs, ["sm_75", "sm_86", "sm_90"])
        self.assertIn("sm_80, sm_87, sm_89: not compiled", notices)


@needs("nvcc")
class Cache(ToolTest):
    def assert_noticed(self, source, name, text, *flags):
        self.write("src/k.cu", source + racy_if("defined(RACY)"))
        self.ptxlint("src/k.cu", "--", *flags, status=0)
        self.write(name, text)
        self.ptxlint("src/k.cu", "--", *flags, status=1)

    def test_header_that_is_asked_for(self):
        self.assert_noticed('#if __has_include("../a/b.h")\n#define RACY\n#endif\n', "a/b.h", "")

    def test_header_whose_name_a_macro_spells(self):
        source = "#define NAME(x) #x\n#if __has_include(NAME(b.h))\n#define RACY\n#endif\n"
        self.assert_noticed(source, "src/b.h", "")

    def test_header_that_hides_the_systems(self):
        self.assert_noticed("#include <iso646.h>\n", "inc/iso646.h", "#define RACY\n", "-Xcompiler", "-Iinc")

    def test_header_beside_the_one_that_includes_it(self):
        self.write("lib/sub/a.h", '#include "b.h"\n')
        self.write("lib/b.h", "")
        self.assert_noticed('#include "sub/a.h"\n', "lib/sub/b.h", "#define RACY\n", "-Ilib")

    def test_options_file_of_the_host_compiler(self):
        self.write("x.rsp", "-DOTHER")
        self.assert_noticed("", "x.rsp", "-DRACY", "-Xcompiler", "@x.rsp")

    def test_unchanged_file_starts_no_program(self):
        wrapper = self.folder / self.write("nvcc", f'#!/bin/sh\necho >>{self.folder}/calls\nexec nvcc "$@"\n')
        wrapper.chmod(0o755)
        self.write("k.cu", racy_if("__CUDA_ARCH__ >= 900"))
        self.ptxlint("k.cu", "--nvcc=./nvcc", status=1)
        (self.folder / "calls").unlink()
        self.ptxlint("k.cu", "--nvcc=./nvcc", status=1)
        self.assertFalse((self.folder / "calls").exists())


class Signals(ToolTest):
    def test_compiler_and_its_children_end_with_ptxlint(self):
        """The pipe reads as ended only when the last of them has."""
        os.mkfifo(self.folder / "alive")
        (self.folder / self.write("bin/nvcc", "#!/bin/sh\nexec 9>alive\nsleep 600 &\necho >&9\nwait\n")).chmod(0o755)
        for number in [signal.SIGTERM, signal.SIGKILL]:
            run = subprocess.Popen([PTXLINT, self.write("k.cu", "")], cwd=self.folder)
            with open(self.folder / "alive", "rb", buffering=0) as alive:
                alive.read(1)
                run.send_signal(number)
                self.assertEqual(run.wait(), -number)
                os.set_blocking(alive.fileno(), False)
                deadline = time.monotonic() + 60
                while alive.read(1) is None and time.monotonic() < deadline:
                    time.sleep(0.02)
                self.assertEqual(alive.read(1), b"")
