"""`// ptxlint:` comments in CUDA and PTX source."""

import os
import time

from harness import FAULTY, FAULTY_SOURCE, FAULTY_WITHOUT_LINES, SOUND, CommandTest, entry, fault, module

IGNORE = "// ptxlint: ignore[mask-compare]"


def source(**lines):
    """Twelve statements, with `line4="..."` in place of the fourth."""
    return "".join(lines.get(f"line{number}", "x();") + "\n" for number in range(1, 13))


class Ignoring(CommandTest):
    def outcome(self, text, *words, ptx=FAULTY, name="k.cu"):
        self.write(name, text)
        return self.rules(self.write("k.ptx", ptx), "--fail-on=never", *words, status=0)

    def test_comments_that_silence(self):
        for lines in [
            {"line4": f"x(); {IGNORE}"},
            {"line5": f"x(); {IGNORE} the other side counts too"},
            {"line3": f"    {IGNORE}"},
            {"line2": IGNORE, "line3": "// and a long reason"},
            {"line2": IGNORE, "line3": "y ="},
            {"line5": "y = a +", "line6": f"b; {IGNORE}"},
            {"line4": "x(); /* ptxlint: ignore[mask-compare] */"},
            {"line4": "x(); //ptxlint:ignore [ syntax , mask-* ]"},
            {"line4": 'x("\\""); // ptxlint: ignore[memory]'},
        ]:
            with self.subTest(lines):
                self.assertEqual(self.outcome(source(**lines)), [])

    def test_comments_that_miss(self):
        for lines in [
            {"line2": IGNORE},
            {"line3": f"x(); {IGNORE}"},
            {"line6": IGNORE},
            {"line4": "x(); // ptxlint: ignore[analysis-limit]"},
        ]:
            with self.subTest(lines):
                self.assertCountEqual(self.outcome(source(**lines)), ["mask-compare", "unused-suppression"])

    def test_text_that_is_no_comment_to_ptxlint(self):
        for line in [f'puts("{IGNORE}");', "x(); // see ptxlint: ignore[mask-compare]", f"// x(); {IGNORE}"]:
            self.assertEqual(self.outcome(source(line4=line)), ["mask-compare"])

    def test_comment_in_code_that_is_switched_off(self):
        for above, below in [("/*", "*/"), ("#if 0", "#endif"), ('puts(R"(', ')");')]:
            self.assertEqual(self.outcome(source(line1=above, line2=IGNORE, line3=below)), ["mask-compare"])

    def test_source_that_changed_after_the_ptx_was_made(self):
        self.assertEqual(self.outcome(source(line3=IGNORE)), [])
        os.utime(self.folder / "k.ptx", (time.time() - 60,) * 2)
        self.assertIn("k.cu: it has changed since the PTX was made", self.ptxlint("k.ptx", status=1).stderr)

    def test_source_of_uncertain_age_must_fit_the_ptx(self):
        own = FAULTY_SOURCE.replace("= 9;", f"= 9; {IGNORE}")
        shifted = own.replace("    int mask", "\n    int mask")
        self.write("build/k.ptx", FAULTY)
        for text, status in [(own, 0), (shifted, 1)]:
            self.write("k.cu", text)
            self.ptxlint("build/k.ptx", status=status)
            self.ptxlint("-", input=FAULTY, status=status)
        self.write("build/k.ptx", module(entry(fault(), "reverse"), files=["/elsewhere/k.cu"]))
        self.assertIn("not the text", self.ptxlint("build/k.ptx", "--source-root=.", status=1).stderr)

    def test_source_saved_on_windows(self):
        self.assertEqual(self.outcome("\ufeff" + source(line3=IGNORE).replace("\n", "\r\n")), [])

    def test_above_a_kernel_it_holds_for_all_of_that_kernel(self):
        kernel = "template <int N>\n__global__ void {}()\n{{\n    x();\n    x();\n}}\n"
        python = "@triton.jit\ndef {}():\n    x()\n    x()\n    x()\n\n"
        for name, comment, text in [("k.cu", IGNORE, kernel), ("k.py", IGNORE.replace("//", "#"), python)]:
            self.write(name, f"{comment}\n{text.format('a')}{text.format('b')}")
            self.write("k.ptx", module(entry(fault(5, 6), "a", 3), entry(fault(11, 12), "b", 9), files=[name]))
            self.assertEqual([found["kernel"] for found in self.findings("k.ptx", status=1)], ["b"])
            self.write("k.ptx", module(entry("", "a", 3), files=[name]))
            self.assertEqual(self.rules("k.ptx", status=0), ["unused-suppression"])
        self.write("k.ptx", module(f"{IGNORE}\n", *(entry(fault(None, None), name, None) for name in "ab"), files=()))
        self.assertEqual([found["kernel"] for found in self.findings("k.ptx", status=1)], ["b"])

    def test_python_source(self):
        text = "\n\n\nstore(x)  # ptxlint: ignore[mask-compare]\nload(x)\n"
        self.assertEqual(self.outcome(text, ptx=FAULTY.replace("k.cu", "k.py"), name="k.py"), [])

    def test_at_one_call_of_a_helper(self):
        self.write("k.cu", source(line10=f"x(); {IGNORE}"))
        self.write("k.ptx", module(entry(fault([10, 4], [10, 5]), "a"), entry(fault([11, 4], [11, 5]), "b")))
        self.assertEqual(
            [(found["kernel"], found["also_in"]) for found in self.findings("k.ptx", status=1)], [("b", [])]
        )

    def test_in_ptx(self):
        for text in [f"%r3, %r4; {IGNORE}\n", f"%r3, %r4;\n{IGNORE}\nld.shared.u32 %r8, [t];\n"]:
            self.write("k.ptx", FAULTY_WITHOUT_LINES.replace("%r3, %r4;\n", text))
            self.assertEqual("mask-compare" in self.rules("k.ptx", "--fail-on=never", status=0), "ld." in text)
        self.write("k.ptx", FAULTY_WITHOUT_LINES.replace("    set.gt", f"{IGNORE}\n    set.gt"))
        summary = "No findings in 1 kernel: 1 faulty (1 finding ignored).\n"
        self.assertEqual(self.ptxlint("k.ptx", status=0).stdout, summary)

    def test_each_of_many_comments_keeps_to_its_statement(self):
        silenced = {1, 2, 3, 7, 10, 12}
        ptx = module(*(entry(fault(line, line), f"k{line}") for line in range(1, 13)))
        self.write("k.cu", source(**{f"line{line}": f"x(); {IGNORE}" for line in silenced}))
        found = self.findings(self.write("k.ptx", ptx), status=1)
        self.assertEqual({finding["source"]["line"] for finding in found}, set(range(1, 13)) - silenced)

    def test_unused_comment_is_pointed_at_once(self):
        self.write("k.cu", source(line8=f"x(); {IGNORE}"))
        (note,) = self.findings(self.write("a.ptx", SOUND), self.write("b.ptx", SOUND), status=0)
        self.assertEqual((note["level"], note["source"]["line"], note["source"]["column"]), ("note", 8, 6))

    def test_comment_used_by_one_architecture_is_used(self):
        self.assertEqual(self.outcome(source(line3=IGNORE), ptx=SOUND + FAULTY), [])

    def test_comment_is_not_doubted_if_it_had_no_chance(self):
        for word in ["--disable=memory", "--disable=unused-suppression", "--kernel=k", "--syntax-only"]:
            self.assertEqual(self.outcome(source(line3=IGNORE), word, ptx=SOUND), [])
        header = SOUND.replace("k.cu", "k.cuh")
        self.assertEqual(self.outcome(source(line10=IGNORE), ptx=header, name="k.cuh"), [])
        self.assertEqual(self.outcome(source(line3=IGNORE), ptx=header, name="k.cuh"), ["unused-suppression"])

    def test_mistakes_are_explained(self):
        for comment, said in [
            ("ignore[mask-compair]", "did you mean 'mask-compare'"),
            ("ignore", "names no rule"),
            ("ignore[mask-compare", "names no rule"),
            ("disable[mask-compare]", "neither 'ignore[RULE]' nor a launch"),
        ]:
            self.write("k.cu", source(line4=f"x(); // ptxlint: {comment}"))
            self.assertIn(said, self.ptxlint(self.write("k.ptx", FAULTY), status=1).stdout)


class Launches(CommandTest):
    def launches(self, *words):
        kernels = self.report("k.ptx", *words, status=0)["kernels"]
        return [kernel["block"] if kernel["block_from"] == "option" else None for kernel in kernels]

    def setUp(self):
        super().setUp()
        self.write("k.ptx", module(entry("", "a", line=4), entry("", "b", line=9)))

    def write_source(self, comment):
        kernel = 'template <int N>\n__global__ void {}(int *out /* }} */)\n{{ puts("}}"); {{ x(); }}\n}}\n'
        self.write("k.cu", f"{comment}\n{kernel.format('a')}\n{kernel.format('b')}")

    def test_comment_is_for_the_next_kernel_only(self):
        for comment in ["// ptxlint: block=32,8 grid=4", "/* ptxlint: grid=4 block = 32, 8 as in main() */"]:
            self.write_source(comment)
            self.assertEqual(self.launches(), [[32, 8, 1], None])

    def test_in_ptx(self):
        stacked = "// ptxlint: block=96\n// ptxlint: grid=2 dynamic-shared=64 param=0=8\n"
        self.write("k.ptx", module(entry("", "a"), stacked, entry("", "b"), entry("", "c")))
        self.assertEqual(self.launches(), [None, [96, 1, 1], None])

    def test_comment_that_is_switched_off(self):
        comment = "// ptxlint: block=32"
        for form in ["/* {} */", "/*\n{} */", "#if 0\n{}\n#endif", "#ifdef A\n{}\n#endif"]:
            text = form.format(comment)
            self.write("k.cu", f"{text}\n__global__ void a() {{\n    x();\n    x();\n    x();\n}}\n")
            self.write("k.ptx", module(entry("", "a", line=5)))
            self.assertEqual(self.launches(), [None])
        self.assertIn("its branch of the #if ends", self.ptxlint("k.ptx", status=0).stdout)

    def test_comment_in_a_branch_that_is_on(self):
        for text in ["#if 0\n#if 1\n#endif\n#else\n// ptxlint: block=32", "#ifdef A\n\n/*\n * ptxlint: block=32\n */"]:
            self.write("k.cu", f"{text}\n__global__ void a() {{\n    x();\n}}\n#endif\n")
            self.write("k.ptx", module(entry("", "a", line=7)))
            self.assertEqual(self.launches(), [[32, 1, 1]])

    def test_rank_among_the_other_voices(self):
        self.write_source("// ptxlint: block=32")
        self.write(".ptxlint.json", {"block": 64})
        self.assertEqual(self.launches(), [[32, 1, 1], [64, 1, 1]])
        self.write(".ptxlint.json", {"block": 64, "kernels": {"a": {"block": 96}}})
        self.assertEqual(self.launches(), [[96, 1, 1], [64, 1, 1]])
        self.assertEqual(self.launches("--block=128"), [[128, 1, 1]] * 2)

    def test_bad_comment_is_an_error_at_its_line(self):
        for comment, said in [("blok=32", "did you mean 'block'"), ("block=2048", "X[,Y[,Z]]")]:
            self.write_source(f"// ptxlint: {comment}")
            (error,) = self.report("k.ptx", status=2)["errors"]
            self.assertEqual((error["file"], error["line"], said in error["message"]), ("k.cu", 1, True))
