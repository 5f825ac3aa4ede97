"""What the tests of compiled inputs share: a private cache, and a stand-in for nvcc that is quick and keeps a log."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from unittest import mock

from harness import PTXLINT, CommandTest

# A source is PTX with `#include "name"` lines. The word SLOW in it holds the stand-in until it is taken out.
STAND_IN = r"""
import json, os, re, sys, time
words = sys.argv[1:]
if words == ["--list-gpu-arch"]:
    sys.exit(print("compute_75\ncompute_80\ncompute_86\ncompute_90"))
folders = [os.path.dirname(words[-1])] + [after for word, after in zip(words, words[1:]) if word == "-I"]
read = [words[-1]]

def include(match):
    found = [path for folder in folders if os.path.isfile(path := os.path.join(folder, match[1]))]
    read.append(found[0] if found else sys.exit(f"{match[1]}: No such file"))
    return open(read[-1]).read()

text = re.sub(r'#include "(.*)"', include, open(words[-1]).read())
with open(sys.argv[0] + ".log", "a") as log:
    print(json.dumps(words + os.environ.get("NVCC_APPEND_FLAGS", "").split()), file=log)
while "SLOW" in open(words[-1]).read():
    time.sleep(0.01)
with open(re.search("-MF,([^,]*)", " ".join(words))[1], "w") as rule:
    print("ptx :", " \\\n  ".join(path.replace(" ", "\\ ") for path in read), file=rule)
if "-ptx" in words:
    print(text)
"""


# A kernel for the real nvcc. It races unless BARRIER is replaced.
KERNEL = """\
__global__ void k(int *out)
{
    __shared__ int s[256];
    s[threadIdx.x] = threadIdx.x;
    BARRIER
    out[threadIdx.x] = s[threadIdx.x ^ 64];
}
"""


def racy_if(condition):
    return KERNEL.replace("    BARRIER", f"#if !({condition})\n    __syncthreads();\n#endif")


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return unittest.skipIf(missing, f"needs {' and '.join(missing)}")


class ToolTest(CommandTest):
    """Runs with ptxlint in PATH, and with no cache or git settings from outside."""

    def setUp(self):
        super().setUp()
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "NVCC_"))}
        self.cache = self.folder / "cache"
        own = {
            "PTXLINT_CACHE_DIR": str(self.cache),
            "PRE_COMMIT_HOME": str(self.folder / "pre-commit"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "MAKEFLAGS": "",
            "PATH": os.pathsep.join([str(self.folder / "bin"), os.path.dirname(PTXLINT), os.environ["PATH"]]),
        }
        patch = mock.patch.dict(os.environ, kept | own, clear=True)
        patch.start()
        self.addCleanup(patch.stop)

    def call(self, *words, succeeds=True, cwd="."):
        """Runs any program, and returns all that it printed."""
        done = subprocess.run(
            words, cwd=self.folder / cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600
        )
        self.assertEqual(done.returncode == 0, succeeds, f"{words}:\n{done.stdout}")
        return done.stdout

    def write_build(self, *commands, folder="."):
        """Each command is (file, text or list of words), to be run in `folder`/build."""
        build = self.folder / folder / "build"
        entries = [
            {"directory": str(build), "file": file, "command" if isinstance(words, str) else "arguments": words}
            for file, words in commands
        ]
        self.write(build / "compile_commands.json", json.dumps(entries))


class StandInTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.nvcc = self.folder / self.write("bin/nvcc", f"#!{sys.executable} -S{STAND_IN}")
        self.nvcc.chmod(0o755)
        self.log = self.folder / "bin" / "nvcc.log"

    def calls(self):
        """The words of each call of nvcc since this was last asked."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def checked(self, *words, status=0, **options):
        return [kernel["file"] for kernel in self.report(*words, status=status, **options)["kernels"]]
