"""The Python package, as far as it needs no library that compiles kernels."""

import importlib.util
import os
import subprocess
import sys
import textwrap
import unittest
from unittest import mock

from harness import CLEAN, FAULTY, HEADER, PTXLINT, RACY, RACY_WITHOUT_LINES, ROOT, SOURCE, CommandTest, entry, module

sys.path.insert(0, str(ROOT / "python"))
import ptxlint  # noqa: E402
from ptxlint.libraries.origins import origins_of  # noqa: E402


class PackageTest(CommandTest):
    def setUp(self):
        super().setUp()
        patch = mock.patch.dict(os.environ, PTXLINT=PTXLINT)
        patch.start()
        self.addCleanup(patch.stop)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)


class Check(PackageTest):
    def test_finding_as_an_object(self):
        self.write("k.cu", SOURCE.replace("\n", "\r\n"))
        report = ptxlint.check(RACY, block=(128, 1), grid=2)
        (expected,) = self.findings("--block=128", "--grid=2", self.write("k.ptx", RACY), status=1)
        (finding,) = report.findings
        self.assertFalse(report.ok or report)
        for key in ("rule", "level", "message", "help", "kernel", "fingerprint"):
            self.assertEqual(getattr(finding, key), expected[key])
        self.assertEqual((finding.source.line, finding.source.text), (5, SOURCE.splitlines()[4]))
        self.assertIn("ld.shared", finding.ptx.text)
        self.assertEqual([place.source.line for place in finding.related], [4])
        self.assertEqual(finding.witness.block, (128, 1, 1))
        self.assertEqual([list(thread) for thread in finding.witness.threads], expected["witness"]["threads"])
        self.assertRegex(str(report), r"(?s)^k\.cu:5: error: .*\[shared-race\]\n    5 \|.*\n1 error in 1 kernel\.$")

    def test_clean_kernel(self):
        report = ptxlint.check(CLEAN.encode() + b"\0", block=128, arch="sm_80")
        (kernel,) = report.kernels
        self.assertTrue(report)
        self.assertEqual((kernel.name, kernel.arch, kernel.block, kernel.complete), ("k", "sm_80", (128, 1, 1), True))

    def test_without_line_information(self):
        (finding,) = ptxlint.check(RACY_WITHOUT_LINES).findings
        self.assertEqual((finding.source, finding.position.file), (None, "<ptx>"))

    def test_parameters_and_dynamic_shared_memory(self):
        def rules(stride, **launch):
            body = "    ld.param.u32 %r2, [n];\n    mov.u32 %r3, spare;\n"
            body += f"    mad.lo.u32 %r3, %r1, {stride}, %r3;\n    st.shared.u8 [%r3], %r1;\n"
            kernel = entry(body, line=None).replace("out)", "out, .param .u32 n)")
            report = ptxlint.check(HEADER + ".extern .shared .b8 spare[];\n" + kernel, block=64, grid=1, **launch)
            return [finding.rule for finding in report.findings]

        self.assertEqual((rules("%r2", params={1: 1}), rules("%r2", params={1: 0})), ([], ["shared-race"]))
        self.assertEqual((rules(1, dynamic_shared=64), rules(1, dynamic_shared=63)), ([], ["out-of-bounds"]))

    def test_files_and_folders(self):
        self.write("-all/k.ptx", FAULTY)
        for path in ("-all/k.ptx", "-all", self.folder / "-all"):
            self.assertEqual([finding.rule for finding in ptxlint.check(path).findings], ["mask-compare"])

    def test_options_and_configuration(self):
        self.assertEqual(ptxlint.check(FAULTY, options=["--disable=mask-compare"]).findings, ())
        self.write(".ptxlint.json", {"fail-on": "error"})
        report = ptxlint.check(FAULTY)
        self.assertEqual((report.ok, len(report.findings)), (True, 1))

    def test_what_cannot_be_checked_raises(self):
        for kernel, named, words in [
            ("gone.ptx", {}, "gone.ptx: .*No such file"),
            (HEADER + "]\n", {}, r"<ptx>:4: error: .*\[syntax\]"),
            (RACY, {"block": 4096}, "4096"),
            (RACY, {"arch": "hopper"}, "hopper"),
            (RACY, {"options": ["--blok=3"]}, "blok"),
            (RACY, {"options": ["--format=text"]}, "no JSON"),
        ]:
            self.assertRaisesRegex(ptxlint.Error, words, ptxlint.check, kernel, **named)
        self.assertRaisesRegex(TypeError, "not int", ptxlint.check, 3)
        self.assertRaises(TypeError, ptxlint.check, RACY, block=1.5)
        os.environ["PTXLINT"] = "gone"
        self.assertRaisesRegex(ptxlint.Error, "PTXLINT names gone", ptxlint.check, RACY)

    def test_text_stays_text(self):
        self.write("k.cu", SOURCE.replace("out[", "\x1b[2J out["))
        self.assertIn(r"\x1b[2J out[", str(ptxlint.check(RACY)))

    def test_run_as_a_module(self):
        command = [sys.executable, "-B", "-m", "ptxlint", "--format=short", self.folder / self.write("k.ptx", FAULTY)]
        done = subprocess.run(command, cwd=ROOT / "python", capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout.split()[-1]), (1, "[mask-compare]"))


class Origins(PackageTest):
    """Where a string of CUDA is written."""

    def origins(self, text, source):
        stand_in = mock.Mock(__file__=str(self.folder / self.write("ops.py", text)))
        with mock.patch.object(sys, "modules", {"ops": stand_in}):
            return {line: (os.path.basename(file), *rest) for line, (file, *rest) in origins_of(source).items()}

    def test_the_closer_of_two_twins(self):
        fixed = SOURCE.replace("    out[", "    __syncthreads();\n    out[")
        text = f'FIXED = r"""\n{fixed}"""\nRACY = """{SOURCE}"""\n'
        self.assertEqual(self.origins(text, SOURCE)[5], ("ops.py", 14, 0))
        self.assertEqual(self.origins(text, "\n" + fixed)[7], ("ops.py", 7, 0))

    def test_formatted_indented_and_joined(self):
        written = textwrap.indent(SOURCE.replace("{", "{{").replace("}", "}}").replace("256", "{size}"), "    ")
        text = f'\ufeffdef make(size):  # é\n    return dedent(f"""\n{written}    """)\n'.replace("\n", "\r\n")
        origins = self.origins(text, "#include <cupy/complex.cuh>\n\n" + SOURCE)
        self.assertEqual((origins[5], origins[7]), (("ops.py", 5, 4), ("ops.py", 7, 4)))
        self.assertNotIn(1, origins)

    def test_read_from_a_file(self):
        self.write("cuda/k.cu", SOURCE)
        self.assertEqual(self.origins("", "#define N 3\n" + SOURCE)[5], ("k.cu", 4, 0))

    def test_a_line_alike_by_chance(self):
        self.assertEqual(self.origins('cupy = "__shared__ int s[256];"', SOURCE), {})


# These tests tell the recorder of kernels as a library's hooks would.
CONFTEST = f"""
import pytest
from ptxlint.code import Code, Launch
from ptxlint.pytest_plugin import RECORDER
from ptxlint.recorder import Module, Use

RACY = Module(lambda: Code({RACY!r}))  # unless a block is a single thread
ODD = Module(lambda: Code({module(entry("    frobnicate.b32 %r7, %r1;" + chr(10)))!r}))
THEIRS = Module(lambda: Code({RACY!r}, owner="CuPy"))
BROKEN = Module(lambda: 1 / 0)

@pytest.fixture
def use(request):
    def use(name, threads=None, grid=1):
        launched = ("k", Launch(block=(threads,), grid=(grid,))) if threads else ()
        request.config.stash[RECORDER].note(Use(globals()[name], *launched))
    return use

@pytest.fixture
def compiled(use):
    use("RACY")
"""


@unittest.skipUnless(importlib.util.find_spec("pytest"), "needs pytest")
class Plugin(PackageTest):
    def pytest(self, tests, *words, status):
        self.write("conftest.py", CONFTEST)
        self.write("k.cu", SOURCE)
        self.write("test_it.py", "import pytest\n" + textwrap.dedent(tests))
        command = [sys.executable, "-B", "-m", "pytest", "-p", "ptxlint.pytest_plugin", "--ptxlint", *words]
        own = {"PYTHONPATH": str(ROOT / "python"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_each_test_answers_for_its_own_launch(self):
        tests = """
            def test_one(use): use("RACY"); use("RACY", 1)
            def test_many(use): use("RACY", 128)
            def test_again(use): use("RACY", 128)
            @pytest.mark.xfail(strict=True)
            def test_known(use): use("RACY", 128)
        """
        output = self.pytest(tests, "--disable-warnings", "--ptxlint-option=--disable=memory", status=1)
        self.assertIn("2 failed, 1 passed, 1 xfailed", output)
        self.assertRegex(output, r"(?s)_ test_many _+\nk\.cu:5: error: .*128x1x1.*\n launched: conftest\.py:\d+\n")
        self.assertIn("1 kernel checked, 1 with a real launch; 1 failed.", output)

    def test_a_kernel_that_is_only_compiled(self):
        self.assertRegex(self.pytest('def test(use): use("RACY")', status=1), r"(?s)inferred.*compiled: .*1 failed in")

    def test_a_fixture_s_kernel_waits_for_a_launch(self):
        output = self.pytest("def test(compiled): pass", status=1)
        self.assertRegex(output, r"(?s)= ptxlint =.*shared-race.*FAILED: .*1 passed")
        tests = 'def test(compiled): pass\ndef test_launch(use): use("RACY", 1)'
        self.pytest(tests, "--ptxlint-option=--disable=memory", status=0)

    def test_tests_that_fail_or_are_skipped(self):
        output = self.pytest('def test(use): use("RACY", 128); assert 2 + 2 == 5', status=1)
        self.assertRegex(output, r"(?s)assert \(2 \+ 2\) == 5.*Captured ptxlint call.*shared-race")
        self.assertIn("shared-race", self.pytest('def test(use): use("RACY"); pytest.skip("no GPU")', status=1))

    def test_findings_that_fail_nothing_are_shown(self):
        output = self.pytest('def test(use): use("RACY", 128)', "--ptxlint-option=--fail-on=never", status=0)
        self.assertEqual(output.count("[shared-race]"), 1)

    def test_a_library_s_own_kernel_fails_nothing(self):
        self.assertIn("In CuPy's own kernel k: shared-race", self.pytest('def test(use): use("THEIRS", 128)', status=0))

    def test_what_was_not_checked_is_said(self):
        output = self.pytest('def test(use):\n    for grid in range(1, 12): use("ODD", 1, grid)', status=0)
        self.assertIn("Not checked in full: k: an unknown instruction", output)
        self.assertIn("Not checked: 3 launches past the first 8", output)
        self.assertIn("No kernel was checked", self.pytest("def test(): pass", status=0))
        self.assertIn("could not get a kernel's PTX", self.pytest('def test(use): use("BROKEN")', status=1))
        self.write(".ptxlint.json", {"blok": 1})
        self.assertIn("blok", self.pytest('def test(use): use("RACY", 1)', status=1))

    def test_a_hook_that_does_not_fit_its_library(self):
        self.write("triton/compiler/compiler.py", "VALUE = 3")
        output = self.pytest("def test():\n    from triton.compiler.compiler import VALUE", status=1)
        self.assertRegex(output, r"(?s)could not watch triton.compiler.compiler: AttributeError.*1 passed")
