"""Commits and builds: the real git, pre-commit and CMake must refuse a race and take its fix."""

import json
import shutil

from harness import CLEAN, HEADER, RACY, ROOT
from toolchain import StandInTest, ToolTest, needs, racy_if

HOOK = ROOT / "contrib" / "git" / "pre-commit"


class Commits:
    def git(self, *words, cwd="work", **options):
        return self.call("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *words, cwd=cwd, **options)

    def start(self, folder="work"):
        self.write(f"{folder}/.gitignore", "build\n")
        self.git("init", cwd=folder)
        self.git("add", ".", cwd=folder)
        self.git("commit", "-m", "Start", cwd=folder)

    def stage(self, name, text):
        self.write(f"work/{name}", text)
        self.git("add", "--", name)

    def assert_refused(self, *words):
        self.assertIn("[shared-race]", self.git("commit", "-m", "Race", *words, succeeds=False))

    def assert_only_the_index_counts(self, name, racy=RACY, clean=CLEAN):
        self.stage(name, racy)
        self.assert_refused()
        self.write(f"work/{name}", clean)
        self.assert_refused()
        self.stage(name, clean)
        self.write(f"work/{name}", racy)
        self.git("commit", "--allow-empty", "-m", "Fix")
        self.assertEqual((self.folder / "work" / name).read_text(), racy)

    def start_build(self):
        """A file that includes a generated header, and one that the tests then add."""
        self.write("work/src/k.cu", '#include "made.h"\n#include "k.h"\n')
        self.write("work/build/made/made.h", "")
        self.write_build(("../src/k.cu", "nvcc -Imade -I../inc -c ../src/k.cu"), folder="work")
        self.start()


@needs("git", "bash")
class GitHook(Commits, StandInTest):
    def install(self):
        shutil.copy(HOOK, self.folder / "work" / ".git" / "hooks")

    def test_files_by_themselves(self):
        self.start()
        self.install()
        self.stage("notes.txt", RACY)
        self.assert_only_the_index_counts("-a b.cu")
        self.assert_refused("-a")
        self.git("config", "--add", "ptxlint.option", "--fail-on=never")
        self.git("commit", "-am", "Allowed")

    def test_header_of_a_build(self):
        self.start_build()
        self.install()
        self.assert_only_the_index_counts("inc/k.h")
        self.assertFalse((self.folder / "work" / ".git" / "ptxlint-staged").exists())

    def test_excluded_folder_that_git_does_not_track(self):
        self.write("work/.ptxlint.json", {"exclude": ["build"]})
        self.start_build()
        self.install()
        vendored = self.folder / self.write("work/build/made/vendored.cuh", "")
        self.stage("inc/k.h", RACY.replace('"k.cu"', f'"{vendored}"'))
        self.write("work/src/k.cu", "not staged")
        self.git("commit", "-m", "Use it")

    def start_including(self, name="k.h"):
        self.write("work/k.cu", f'#include "{name}"\n')
        self.write("work/notes.txt", "")
        self.start()
        self.install()

    def test_header_with_no_build(self):
        self.start_including("inc/k.cuh")
        self.write("work/scratch.cu", '#include "inc/k.cuh"\n#include "gone.h"')
        self.stage("inc/k.cuh", CLEAN)
        self.git("commit", "-m", "Start")
        self.assertEqual({words[-1].rpartition("/")[2] for words in self.calls()}, {"k.cu"})
        self.assert_only_the_index_counts("inc/k.cuh")

    def test_plain_header_with_no_build(self):
        self.start_including()
        self.assert_only_the_index_counts("k.h")

    def test_included_file_of_any_suffix(self):
        self.start_including("steps.def")
        self.assert_only_the_index_counts("steps.def")

    def test_deleted_header_that_hid_another(self):
        self.write("work/.ptxlint.json", {"nvcc-flags": ["-Iinc"]})
        self.write("work/k.h", CLEAN)
        self.write("work/inc/k.h", RACY)
        self.write("work/unused.cu", RACY)
        self.start_including()
        self.git("rm", "unused.cu", "notes.txt")
        self.git("commit", "-m", "Tidy")
        self.git("rm", "k.h")
        self.assert_refused()

    def test_includer_that_a_database_leaves_out(self):
        self.write("work/built.cu", '#include "k.h"\n')
        self.write("work/other_platform.cu", '#include "k.h"\n#include "gone.h"\n')
        self.write("work/k.cu", '#include "k.h"\n' + RACY)
        self.write_build(("../built.cu", "nvcc -I../inc -c ../built.cu"), folder="work")
        self.start()
        self.install()
        self.stage("inc/k.h", HEADER)
        self.assert_refused()
        self.stage("k.cu", '#include "k.h"\n' + CLEAN)
        self.git("commit", "-m", "Fix")
        self.stage("other_platform.cu", '#include "k.h"\n#include "still_gone.h"\n')
        self.stage("inc/k.h", HEADER + "\n")
        self.assertIn("still_gone.h", self.git("commit", "-m", "Edit", succeeds=False))

    def test_header_whose_includer_needs_flags_is_not_passed(self):
        self.start_including()
        self.stage("inc/k.h", RACY)
        self.assertIn("k.h: No such file", self.git("commit", "-m", "Race", succeeds=False))

    def test_header_that_does_not_compile_alone(self):
        self.start()
        self.install()
        self.stage("part.cuh", '// A comment.\n#include "its_includers.h"\n')
        self.git("commit", "-m", "Comment")

    def test_database_at_the_top(self):
        self.write_build(("../k.cu", "nvcc -I../inc -c ../k.cu"), folder="work")
        (self.folder / "work/build/compile_commands.json").rename(self.folder / "work/compile_commands.json")
        self.write("work/build/kept", "")
        self.start_including()
        self.assert_only_the_index_counts("inc/k.h")

    def test_header_by_its_absolute_path(self):
        self.start_including(self.folder / "work/k.h")
        self.assert_only_the_index_counts("k.h")

    def test_header_through_a_tracked_link(self):
        self.write("work/inc/k.h", "")
        (self.folder / "work/link").symlink_to(self.folder / "work/inc")
        self.start_including("link/k.h")
        self.assert_only_the_index_counts("inc/k.h")

    def test_header_through_a_link_in_the_build(self):
        self.write_build(("../k.cu", "nvcc -I. -c ../k.cu"), folder="work")
        (self.folder / "work/build/link").symlink_to("../inc")
        self.start_including("link/k.h")
        self.write("work/notes.txt", "not staged")
        self.stage("inc/k.h", RACY)
        self.assert_refused()
        self.write("work/inc/k.h", CLEAN)
        self.assertIn("which differs from", self.git("commit", "-m", "Race", succeeds=False))

    def test_header_outside_the_repository(self):
        self.write("common/c.h", "")
        self.start_including()
        self.write("work/notes.txt", "not staged")
        self.stage("new.cu", '#include "../common/c.h"\n' + CLEAN)
        self.git("commit", "-m", "New")

    def test_configuration_counts_only_in_the_index(self):
        self.start()
        self.install()
        self.write("work/.ptxlint.json", {"fail-on": "never"})
        self.stage("k.cu", RACY)
        self.assert_refused()
        self.write("work/.git/info/exclude", ".ptxlint.json")
        self.assert_refused()
        self.git("add", "--force", ".ptxlint.json")
        self.git("commit", "-m", "Allowed")

    def test_baseline_counts_only_in_the_index(self):
        self.start()
        self.install()
        self.write("work/.git/info/exclude", "known*")
        self.stage("k.cu", RACY)
        for name in ["known.json", "known.txt", "build/known.json"]:
            self.write("work/build/kept", "")
            self.ptxlint("k.cu", "--no-config", f"--write-baseline={name}", cwd="work", status=0)
            self.stage(".ptxlint.json", {"baseline": name})
            self.assertIn("does not track", self.git("commit", "-m", "Race", succeeds=False))
        self.git("add", "--force", name)
        self.git("commit", "-m", "Allowed")

    def test_build_tree_of_another_name(self):
        self.write("work/CMakeLists.txt", "")
        self.start_including()
        self.write("work/out/CMakeCache.txt", "")
        entry = {"directory": str(self.folder / "work/out"), "file": "../k.cu", "command": "nvcc -I../inc -c ../k.cu"}
        self.write("work/out/compile_commands.json", json.dumps([entry]))
        self.assert_only_the_index_counts("inc/k.h")

    def test_flags_from_the_configuration(self):
        self.write("work/.ptxlint.json", {"sources": ["k.cu"], "nvcc-flags": ["-Iinc"]})
        self.start_including()
        self.assert_only_the_index_counts("inc/k.h")


@needs("git", "bash", "nvcc")
class GitHookWithNvcc(Commits, ToolTest):
    def test_include_folder_of_the_host_compiler(self):
        self.write("work/k.cu", '#include "k.h"\n')
        self.write_build(("../k.cu", f"nvcc -Xcompiler -I{self.folder}/work/inc -c ../k.cu"), folder="work")
        self.start()
        shutil.copy(HOOK, self.folder / "work" / ".git" / "hooks")
        self.assert_only_the_index_counts("inc/k.h", racy_if(1), racy_if(0))

    def test_includer_that_is_a_part_of_another(self):
        self.write("work/part.cu", '#include "k.h"\nT x;\n')
        self.write("work/k.cu", 'typedef int T;\n#include "part.cu"\n')
        self.start()
        shutil.copy(HOOK, self.folder / "work" / ".git" / "hooks")
        self.stage("k.h", racy_if(0))
        self.git("commit", "-m", "Start")


@needs("git", "pre-commit")
class PreCommit(Commits, StandInTest):
    def install(self, hook):
        self.write("hooks/.pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_text())
        self.start("hooks")
        commit = self.git("rev-parse", "HEAD", cwd="hooks").strip()
        repository = {"repo": str(self.folder / "hooks"), "rev": commit, "hooks": [{"id": hook, "language": "system"}]}
        self.stage(".pre-commit-config.yaml", {"repos": [repository]})
        self.call("pre-commit", "install", cwd="work")

    def test_files_by_themselves(self):
        self.start()
        self.install("ptxlint")
        self.assert_only_the_index_counts("k.cu")

    def test_header_with_no_build(self):
        self.write("work/k.cu", '#include "k.h"\n')
        self.start()
        self.install("ptxlint")
        self.assert_only_the_index_counts("k.h")

    def test_header_of_a_build(self):
        self.start_build()
        self.install("ptxlint-build")
        self.assert_only_the_index_counts("inc/k.h")

    def test_other_files_count_only_if_they_are_included(self):
        self.write("work/k.cu", '#include "steps.def"\n')
        self.start()
        self.install("ptxlint-build")
        self.stage("notes.txt", RACY)
        self.git("commit", "-m", "Needs no build")
        self.write_build(("../k.cu", "nvcc -c ../k.cu"), folder="work")
        self.assert_only_the_index_counts("steps.def")


@needs("git", "cmake", "make", "nvcc")
class ExampleProject(Commits, ToolTest):
    def test_build_and_commit(self):
        shutil.copytree(ROOT / "contrib" / "example", self.folder / "work", copy_function=shutil.copyfile)
        self.call("chmod", "-R", "u+w", "work")
        self.start()
        self.call("cmake", "-B", "build", f"-Dptxlint_DIR={ROOT}/contrib/cmake", cwd="work")
        self.assertIn("in 2 kernels", self.call("cmake", "--build", "build", "-j2", cwd="work"))

        clean = (self.folder / "work" / "include" / "tile.cuh").read_text()
        racy = clean.replace("__syncthreads();", "")
        self.write("work/include/tile.cuh", racy)
        self.assertRegex(self.call("cmake", "--build", "build", cwd="work", succeeds=False), r"tile.cuh:.*shared-race")
        shutil.copy(HOOK, self.folder / "work" / ".git" / "hooks")
        self.assert_only_the_index_counts("include/tile.cuh", racy, clean)
