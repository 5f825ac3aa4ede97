"""The packaged extension, installed in code-server and used through a browser."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import time
import unittest

from browser import BrowserTest, webdriver
from harness import PTXLINT, ROOT, SOURCE
from lsp_client import PATIENCE, RELOAD

EDITOR = ROOT / "build-env" / "editor"
PACKAGE = ROOT / "build-vscode" / "ptxlint.vsix"
KEYS = webdriver and webdriver.Keys

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "json.schemaDownload.enable": False,
}
PROBLEMS, NOTICES = ".markers-panel .monaco-list-row", ".notification-list-item-message"


class Manifest(unittest.TestCase):
    def test_version_is_the_program_s(self):
        version = json.loads((ROOT / "contrib" / "vscode" / "package.json").read_text())["version"]
        self.assertEqual(subprocess.check_output([PTXLINT, "--version"], text=True).split()[:2], ["ptxlint", version])


@unittest.skipUnless((EDITOR / "packages").exists() and PACKAGE.exists(), "needs code-server, from scripts/test")
class Extension(BrowserTest):
    def start(self, name, text, settings):
        """Opens a folder with this one file in it."""
        self.write(f"project/{name}", text)
        self.configure(settings)
        password, home = secrets.token_hex(), self.folder / "home"
        env = {"HOME": str(home), "PATH": f"{EDITOR}/bin:{os.defpath}", "PASSWORD": password}
        env |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        env["EXTENSIONS_GALLERY"] = "{}"
        command = [EDITOR / "bin" / "code-server", f"--user-data-dir={home}"]
        subprocess.run([*command, "--install-extension", PACKAGE], env=env, check=True, capture_output=True)
        command += ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
        command += ["--disable-workspace-trust", self.folder / "project"]
        with open(self.folder / "log", "w") as log:
            server = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
        self.addCleanup(server.wait)
        self.addCleanup(os.killpg, server.pid, signal.SIGKILL)
        self.addCleanup(self.browser.get, "about:blank")
        self.browser.get(self.until(lambda: (self.folder / "log").read_text(), r"http://127\.0\.0\.1:\d+/"))
        self.one("input[type=password]").send_keys(password + KEYS.ENTER)
        self.see(".explorer-item", re.escape(name))
        self.one(".explorer-item").click()
        self.see(".view-lines", r"\w")
        self.run_command("Problems: Focus on Problems View")

    def configure(self, settings):
        self.write("home/User/settings.json", SETTINGS)
        self.write("home/Machine/settings.json", {f"ptxlint.{key}": value for key, value in settings.items()})

    def until(self, read, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (match := re.search(pattern, text := read())):
            self.assertLess(time.monotonic(), deadline, f"no {pattern!r} in {text!r}")
            time.sleep(0.1)
        return match[0]

    def see(self, selector, pattern):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText).join(' ')"
        self.until(lambda: " ".join(self.browser.execute_script(script, selector).split()), pattern)

    def pick(self, words, expected):
        self.press(KEYS.F1)
        self.see(".quick-input-widget:not([style*='display: none'])", r"\w")
        self.press("a", holding=[KEYS.CONTROL])
        self.press(words)
        self.see(".quick-input-list .monaco-list-row.focused", expected)
        self.press(KEYS.ENTER)

    def run_command(self, title):
        self.pick(f">{title}", re.escape(title))

    def go_to(self, line, column):
        self.pick(f":{line}:{column}", f"line {line}")

    def choose_quick_fix(self, title):
        """VS Code may drop a request that takes long, so it is repeated, as a user would."""
        for seconds in (15, 45, PATIENCE):
            self.press(".", holding=[KEYS.CONTROL])
            deadline = time.monotonic() + seconds
            while not self.all(".action-widget") and time.monotonic() < deadline:
                time.sleep(0.1)
            if self.all(".action-widget"):
                break
        self.see(".action-widget", title)
        for _ in self.all(".action-widget .monaco-list-row"):
            if not re.search(title, self.one(".action-widget .monaco-list-row.focused").text):
                self.press(KEYS.DOWN)
        self.press(KEYS.ENTER)

    def test_ptx_once_the_program_is_found(self):
        self.start("pop.ptx", RELOAD, {})
        self.see(NOTICES, '"ptxlint" was not found. Install ptxlint, or give its place in ptxlint.path')
        self.configure({"path": PTXLINT, "arguments": ["--blok=3"]})
        self.see(NOTICES, "not understood.*blok")
        self.configure({"path": PTXLINT})
        self.see(PROBLEMS, r"ptxlint \W?cas-reload.*Ln 19.*pop\.ptx ?\[Ln 16")
        self.run_command("Notifications: Clear All Notifications")

        self.go_to(19, 6)
        self.run_command("Show or Focus Hover")
        self.see(".monaco-hover", "Silent on")
        self.press(KEYS.ESCAPE)
        self.choose_quick_fix("[Ii]gnore")
        self.see(".view-lines", r"// ptxlint: ignore\[cas-reload\]")
        self.see(".markers-panel", "No problems")

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_cuda_once_nvcc_is_found(self):
        self.start("k.cu", SOURCE.replace("threadIdx.x ^ 64", "255 - threadIdx.x"), {"path": PTXLINT, "nvcc": "gone"})
        self.see(NOTICES, "nvcc was not found.*ptxlint.nvcc")
        self.configure({"path": PTXLINT, "nvcc": shutil.which("nvcc")})
        self.see(PROBLEMS, r"ptxlint \W?shared-race.*Ln 5.*k\.cu ?\[Ln 4.*the write is here")
        self.run_command("Notifications: Clear All Notifications")

        self.go_to(5, 6)
        self.run_command("Show or Focus Hover")
        self.see(".monaco-hover", "witness.*Silent on")
        self.press(KEYS.ESCAPE)
        self.choose_quick_fix("Add __syncthreads")
        self.see(".view-lines", r"__syncthreads\(\);")
        self.press("s", holding=[KEYS.CONTROL])
        self.until((self.folder / "project" / "k.cu").read_text, r"x;\n    __syncthreads\(\);\n    out")
        self.see(".markers-panel", "No problems")
