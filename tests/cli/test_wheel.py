"""Installing with pip, as docs/python.md has it. Each way builds the program anew, so `.ci/run wheel` runs them."""

import os
import shutil
import sys
import tarfile
import unittest

from harness import CLEAN, RACY, ROOT
from toolchain import ToolTest, needs

PLUGIN_TEST = """
import ptxlint, sys
def test():
    assert ptxlint.find_program().is_relative_to(sys.prefix)
    assert [finding.rule for finding in ptxlint.check("k.ptx").findings] == ["shared-race"]
"""


@unittest.skipUnless(os.environ.get("PTXLINT_TEST_WHEEL"), "slow; `.ci/run wheel` runs it")
@needs("git", "pre-commit")
class Installing(ToolTest):
    def setUp(self):
        super().setUp()
        os.environ.pop("PTXLINT", None)
        os.environ.update(PATH=os.defpath, CFLAGS="-O0", PIP_NO_INDEX="1", PIP_NO_CACHE_DIR="1")
        self.clone = self.folder / "a clone"
        listing = self.call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
        for name in filter(lambda name: (ROOT / name).is_file(), listing.split("\0")):
            (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.clone / name)
        self.call("git", "init", "-q", cwd=self.clone)
        self.commit(self.clone)

    def commit(self, folder, succeeds=True):
        self.call("git", "add", ".", cwd=folder)
        words = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change"]
        return self.call("git", *words, cwd=folder, succeeds=succeeds)

    def test_source_archive_to_wheel_to_environment(self):
        script = "import sys, ptxlint_backend; ptxlint_backend.build_sdist(sys.argv[1])"
        self.call(sys.executable, "-B", "-c", script, self.folder, cwd=self.clone / "python" / "backend")
        (archive,) = self.folder.glob("*.tar.gz")
        with tarfile.open(archive) as members:
            self.assertIn(f"{archive.name.removesuffix('.tar.gz')}/PKG-INFO", members.getnames())
        self.call(sys.executable, "-m", "venv", "--system-site-packages", "env")
        self.call("env/bin/pip", "wheel", archive)
        (wheel,) = self.folder.glob("ptxlint-*-py3-none-manylinux*.whl")
        shutil.rmtree(self.clone)

        self.call("env/bin/pip", "install", wheel)
        self.assertIn("[shared-race]", self.call("env/bin/ptxlint", self.write("k.ptx", RACY), succeeds=False))
        self.assertIn("not a dynamic executable", self.call("ldd", "env/bin/ptxlint", succeeds=False))
        self.assertTrue((self.folder / "env/share/cmake/ptxlint/ptxlint-config.cmake").is_file())
        output = self.call("env/bin/python", "-m", "pytest", "--ptxlint", self.write("test_it.py", PLUGIN_TEST))
        self.assertRegex(output, "(?s)No kernel was checked.*1 passed")
        self.call("env/bin/pip", "uninstall", "--yes", "ptxlint")
        self.assertEqual([path for path in (self.folder / "env").rglob("*ptxlint*") if path.is_file()], [])

        self.call("env/bin/pip", "install", "--target=target", wheel)
        self.assertIn("ptxlint", self.call(sys.executable, "-m", "ptxlint", "--version", cwd="target"))

    def test_pre_commit_builds_from_the_repository(self):
        revision = self.call("git", "rev-parse", "HEAD", cwd=self.clone).strip()
        repository = {"repo": str(self.clone), "rev": revision, "hooks": [{"id": "ptxlint"}]}
        self.write("work/.pre-commit-config.yaml", {"repos": [repository]})
        self.call("git", "init", "-q", cwd="work")
        self.call("pre-commit", "install", cwd="work")
        self.write("work/k.ptx", RACY)
        self.assertIn("[shared-race]", self.commit("work", succeeds=False))
        self.write("work/k.ptx", CLEAN)
        self.commit("work")
