"""--strict: what comes with the input has no say, and only clean kernels pass."""

from harness import CLEAN, HEADER, RACY, SOURCE, entry, module
from toolchain import StandInTest

UNCHECKED = module(entry("    mystery.u32 %r7, %r1;\n    mov.u64 %rd2, 0;\n    call %rd2, p;\n")).replace(
    "    ld.param", "    p: .callprototype _ ();\n    ld.param"
)

# s[0] = t;   races unless the block has one thread.
ONE_WORD = module(entry("    st.shared.u32 [s], %r1;\n    bar.sync 0;\n    ld.shared.u32 %r7, [s];\n"))

# s[t * stride % 256] = t;   keeps the threads apart only for some strides.
CONDITIONAL = module(
    entry(
        "    ld.param.u32 %r2, [stride];\n    mul.lo.u32 %r3, %r1, %r2;\n"
        "    and.b32 %r3, %r3, 255;\n    mov.u32 %r4, s;\n    mad.lo.u32 %r3, %r3, 4, %r4;\n"
        "    st.shared.u32 [%r3], %r1;\n    bar.sync 0;\n    ld.shared.u32 %r7, [%r3];\n",
        directives=".reqntid 64",
    )
).replace(".u64 out)", ".u64 out, .param .u32 stride)")


class Strict(StandInTest):
    def assert_only_strict_refuses(self, *words, status=1):
        self.ptxlint(*words, status=0)
        return self.ptxlint("--strict", *words, status=status).stderr

    def test_clean_kernel_passes(self):
        self.assertEqual(self.ptxlint("--strict", self.write("k.ptx", CLEAN), status=0).stderr, "")

    def test_comments(self):
        self.write("k.cu", SOURCE.replace("^ 64];", "^ 64]; // ptxlint: ignore[races]"))
        self.assert_only_strict_refuses(self.write("k.ptx", RACY))
        self.write("k.cu", SOURCE)
        self.write("k.ptx", ONE_WORD.replace(".visible", "// ptxlint: block=1\n.visible"))
        self.assert_only_strict_refuses("k.ptx")

    def test_configuration_and_its_baseline(self):
        self.ptxlint(self.write("k.ptx", ONE_WORD), "--write-baseline=b.json", status=0)
        for keys in [{"baseline": "b.json"}, {"exclude": ["k.ptx"]}, {"block": 1}, {"fail-on": "never"}]:
            self.write(".ptxlint.json", keys)
            self.assert_only_strict_refuses("k.ptx")

    def test_command_line_describes_the_launch_but_excuses_no_fault(self):
        self.write("k.ptx", ONE_WORD)
        self.ptxlint("--strict", "k.ptx", "--config", self.write("c.json", {"block": 1}), status=0)
        for option in ["--fail-on=never", "--disable=all"]:
            self.assertIn("refuses k: it is faulty", self.assert_only_strict_refuses("k.ptx", option))
        self.ptxlint("--strict", "--syntax-only", "k.ptx", status=2)

    def test_other_verdicts(self):
        self.assertIn("not checked in full", self.assert_only_strict_refuses(self.write("k.ptx", UNCHECKED)))
        self.assertIn("under an assumption", self.assert_only_strict_refuses(self.write("k.ptx", CONDITIONAL)))

    def test_no_kernel(self):
        self.assertIn("needs a kernel", self.assert_only_strict_refuses(self.write("k.ptx", HEADER), status=2))

    def test_build_in_a_folder_has_no_say(self):
        self.write("k.cu", '#include "k.h"\n')
        self.write("tame/k.h", CLEAN)
        self.write_build(("../k.cu", "nvcc -I../tame -c ../k.cu"))
        self.assert_only_strict_refuses(".", status=2)
        self.assert_only_strict_refuses("k.cu", status=2)
        self.ptxlint("--strict", "-p", "build", ".", status=0)
