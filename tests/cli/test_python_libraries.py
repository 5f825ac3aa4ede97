"""The Python package with the real Triton, Numba and CuPy, on the pytest files in kernels/.

There, `test_api_*` test `ptxlint.check`. Under `--ptxlint`, `test_ok_*` must pass, and `test_bad_*` must fail with
the rule that its comment names, on the line that is marked so. Those that launch are skipped without a GPU.
"""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import PTXLINT, ROOT, CommandTest

ENVIRONMENT = ROOT / "build-env" / "kernels"
IS_INSTALLED = (ENVIRONMENT / "packages").exists()
PYTHON = os.environ.get("PTXLINT_KERNELS_PYTHON") or IS_INSTALLED and ENVIRONMENT / "bin" / "python"
KERNELS = Path(__file__).with_name("kernels")


@unittest.skipUnless(PYTHON, "needs Triton, Numba and CuPy, which scripts/test installs with micromamba")
class Libraries(CommandTest):
    def pytest(self, *words):
        own = {f"{name}_CACHE_DIR": str(self.folder / "cache") for name in ("TRITON", "NUMBA", "CUPY")}
        own |= {"PTXLINT": PTXLINT, "PYTHONPATH": str(ROOT / "python"), "CONDA_PREFIX": str(Path(PYTHON).parents[1])}
        own["PATH"] = f"{Path(PYTHON).parent}{os.pathsep}{os.environ['PATH']}"
        command = [PYTHON, "-B", "-m", "pytest", "-p", "ptxlint.pytest_plugin", "--junitxml=results.xml", *words]
        return subprocess.run(command, cwd=self.folder, env=os.environ | own, capture_output=True, text=True)

    def cases(self, library, *words):
        name = Path(shutil.copy(KERNELS / f"with_{library}.py", self.folder)).name
        done = self.pytest(name, *words)
        self.assertIn(done.returncode, (0, 1), done.stdout + done.stderr)
        self.assertNotIn("belongs to no one test", done.stdout)
        cases = list(ElementTree.parse(self.folder / "results.xml").iter("testcase"))
        self.assertTrue(cases)
        return [case for case in cases if case.find("skipped") is None]

    def check_api(self, library):
        for case in self.cases(library, "-k", "test_api"):
            self.assertFalse(len(case), "".join(problem.text for problem in case))

    def check_plugin(self, library, selection):
        cases = self.cases(library, "--ptxlint", "-k", f"not test_api and {selection}")
        if not cases:
            self.skipTest("needs a GPU")
        text = (KERNELS / f"with_{library}.py").read_text()
        for case in cases:
            name, failure = case.get("name"), "".join(problem.text for problem in case)
            with self.subTest(name):
                if name.startswith("test_ok"):
                    self.assertEqual(failure, "", name)
                    continue
                rule, mark = re.search(rf"def {name}\(\):  # (\S+) at (\w+)", text).groups()
                line = text[: text.index(f"mark: {mark}\n")].count("\n") + 1
                self.assertRegex(failure, rf"(?m)^with_{library}\.py:{line}: \w+: .*\[{rule}\]$", name)
                self.assertRegex(failure, rf"(?m)^ (compiled|launched): with_{library}\.py:\d+$", name)

    def test_numba_api(self):
        self.check_api("numba")

    def test_numba_api_is_left_alone_by_the_plugin(self):
        self.assertEqual([len(case) for case in self.cases("numba", "--ptxlint", "-k", "api_signature")], [0])

    def test_numba_compiled(self):
        self.check_plugin("numba", "compiled")

    def test_numba_launched(self):
        self.check_plugin("numba", "not compiled")

    def test_triton_api(self):
        self.check_api("triton")

    def test_triton_compiled(self):
        self.check_plugin("triton", "compiled")

    def test_triton_launched(self):
        self.check_plugin("triton", "not compiled")

    def test_cupy_api(self):
        self.check_api("cupy")

    def test_cupy_launched(self):
        self.check_plugin("cupy", "not compiled")

    def test_compiled_by_conftest_in_several_processes(self):
        shutil.copy(KERNELS / "with_numba.py", self.folder)
        self.write("conftest.py", "import with_numba\nwith_numba.test_bad_compiled()\n")
        done = self.pytest("--ptxlint", "-n2", self.write("test_it.py", "def test(): pass\n"))
        self.assertEqual((done.returncode, done.stdout.count("[shared-race]")), (1, 1), done.stdout)
        self.assertIn("1 kernel checked, 0 with a real launch; 1 failed.", done.stdout)
