"""What each format prints."""

import json
import os
import pty
import re
from urllib.parse import unquote

from harness import (
    FAULTY,
    FAULTY_SOURCE,
    FAULTY_WITHOUT_LINES,
    HEADER,
    RACY,
    SOUND,
    CommandTest,
    entry,
    lines_of,
    module,
)

INCOMPLETE = module(
    entry("    red.shared.add.u32 [s], 1;\n    call.uni far, ();\n"), header=HEADER + ".extern .func far();\n"
)


class FormatTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.cu", FAULTY_SOURCE)
        self.write("k.ptx", FAULTY)


class Text(FormatTest):
    def test_finding(self):
        text = self.ptxlint("k.ptx", status=1).stdout
        self.assertRegex(text, r"^k\.cu:5:5: warning: .* \[mask-compare\]\n")
        self.assertIn(
            "    4 |     int mask = greater(t, sum), flag = t == sum;\n      |     ^\n"
            "  ptx | k.ptx:16: set.gt.u32.u32 %r3, %r1, %r7;\n",
            text,
        )
        self.assertRegex(text, r"\nk\.cu:4:5: note: ")
        self.assertRegex(text, r"\n   kernel: k\n     help: .*\n\n1 warning in 1 kernel: 1 faulty\.\n$")

    def test_caret_allows_for_tabs_and_wide_bytes(self):
        self.write("k.cu", "\n\n\n\té s[i] = 1;\n")
        self.assertIn("    4 |     é s[i] = 1;\n      |       ^\n", self.ptxlint("k.ptx", status=1).stdout)

    def test_long_line_is_cut_around_the_fault(self):
        text = self.ptxlint(self.write("k.ptx", FAULTY_WITHOUT_LINES.replace("\n", " " * 50)), status=1).stdout
        excerpt, caret = text.splitlines()[1:3]
        self.assertLess(len(excerpt), 220)
        self.assertRegex(excerpt[caret.index("^") :], r"^setp\.eq")

    def test_one_hint_about_lineinfo(self):
        self.assertNotIn("-lineinfo", self.ptxlint("k.ptx", status=1).stdout)
        names = [self.write(name, FAULTY_WITHOUT_LINES) for name in ("a.ptx", "b.ptx")]
        self.assertEqual(self.ptxlint(*names, status=1).stdout.count("-lineinfo"), 1)

    def test_summary(self):
        summary = "No findings in 1 kernel: 1 clean; 1 proved for a guessed block.\n"
        self.assertEqual(self.ptxlint(self.write("clean.ptx", SOUND), status=0).stdout, summary)
        text = self.ptxlint("k.ptx", self.write("part.ptx", INCOMPLETE), "gone.ptx", status=2).stdout
        summary = "1 warning and 1 note in 2 kernels from 3 files: 1 faulty, 1 unknown"
        summary += " (1 not checked in full, 1 bad input)."
        self.assertEqual(text.splitlines()[-1], summary)

    def test_stats(self):
        self.write("part.ptx", INCOMPLETE)
        text = self.ptxlint("part.ptx", "--stats", "--block=128", status=0).stdout
        self.assertRegex(text, r"launch: sm_90, a 128x1x1 block \(option\)\n  verdict: unknown\n")
        self.assertRegex(text, r"\n  checked: in part.*\nunchecked: line 17: ")
        self.assertIn("checked: in part", self.ptxlint("part.ptx", "--stats", "--format=sarif", status=0).stderr)
        self.assertIn("steps", self.report("part.ptx", "--stats", status=0)["kernels"][0]["stats"])

    def test_colour_only_adds_escapes(self):
        plain, coloured = (self.ptxlint("k.ptx", f"--color={when}", status=1).stdout for when in ("auto", "always"))
        self.assertIn("\x1b[1;35mwarning", coloured)
        self.assertEqual(re.sub(r"\x1b\[[\d;]*m", "", coloured), plain)

    def test_colour_on_a_terminal(self):
        self.write("clean.ptx", SOUND)
        for environment, expected in [({"TERM": "xterm"}, True), ({"TERM": "dumb"}, False), ({"NO_COLOR": "1"}, False)]:
            screen, terminal = pty.openpty()
            self.ptxlint("clean.ptx", stdout=terminal, env=environment, status=0)
            self.assertEqual(b"\x1b[" in os.read(screen, 4096), expected)
            os.close(screen)
            os.close(terminal)

    def test_short(self):
        text = self.ptxlint("k.ptx", "--format=short", status=1).stdout
        self.assertRegex(text, r"^k\.cu:5:5: warning: [^\n]+ \[mask-compare\]\n$")


class Json(FormatTest):
    def test_fields(self):
        report = self.report("k.ptx", "--block=256", status=1)
        (finding,) = report["findings"]
        self.assertEqual((report["version"], report["errors"]), (1, []))
        keys = "rule level message help kernel also_in ptx source frames related witness fix fingerprint"
        self.assertEqual(" ".join(finding), keys)
        self.assertLessEqual({4, 5}, lines_of(finding))
        kernel = {"file": "k.ptx", "name": "k", "display_name": "k", "module": 0, "arch": "sm_90", "block": [256, 1, 1]}
        kernel |= {"verdict": "faulty", "launches": [], "conditions": [], "proved": ["convergence", "shared-races"]}
        self.assertEqual(report["kernels"], [kernel | {"block_from": "option", "complete": True, "unchecked": []}])

    def test_witness_says_whether_it_takes_two_blocks(self):
        (within,) = self.findings(self.write("k.ptx", RACY), "--block=256", status=1)
        self.write("k.ptx", module(entry("    mov.u32 %r7, %ctaid.x;\n")))
        (between,) = self.findings("k.ptx", "--block=32", "--grid=2", status=1)
        self.assertEqual((within["rule"], within["witness"]["in_two_blocks"]), ("shared-race", False))
        self.assertEqual((between["rule"], between["witness"]["in_two_blocks"]), ("global-race", True))

    def test_incomplete_kernel(self):
        self.write("part.ptx", INCOMPLETE)
        self.assertEqual(self.rules("part.ptx", status=0), ["analysis-limit"])
        report = self.report("part.ptx", "--disable=analysis-limit", status=0)
        (kernel,) = report["kernels"]
        self.assertEqual((report["findings"], kernel["complete"], kernel["unchecked"][0]["line"]), ([], False, 17))


class Sarif(FormatTest):
    def run_of(self, *words, status, **options):
        document = json.loads(self.ptxlint("--format=sarif", *words, status=status, **options).stdout)
        self.assertEqual(document["version"], "2.1.0")
        return document["runs"][0]

    def test_result(self):
        run = self.run_of("k.ptx", status=1)
        (result,) = run["results"]
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual((result["ruleId"], rule["id"], result["level"]), ("mask-compare", "mask-compare", "warning"))
        self.assertIn("Silent on", rule["help"]["markdown"])
        related = result["relatedLocations"][0]
        places = [location["physicalLocation"] for location in (result["locations"][0], related)]
        found = {(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places}
        self.assertEqual(found, {("k.cu", 4), ("k.cu", 5)})
        self.assertIn(f"]({related['id']})", result["message"]["text"])
        fingerprint = self.findings("k.ptx", status=1)[0]["fingerprint"]
        self.assertEqual(result["partialFingerprints"]["ptxlint/v1"], fingerprint)

    def test_relative_paths_name_their_base(self):
        self.write("build/k.ptx", FAULTY.replace("k.cu", f"{self.folder}/k.cu"))
        for words, cwd in [(["build/k.ptx"], "."), (["k.ptx", "--source-root=.."], "build")]:
            run = self.run_of(*words, "gone.ptx", cwd=cwd, status=2)
            failure = run["invocations"][0]["toolExecutionNotifications"][0]
            for item, path in [(run["results"][0], self.folder / "k.cu"), (failure, self.folder / cwd / "gone.ptx")]:
                artifact = item["locations"][0]["physicalLocation"]["artifactLocation"]
                base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
                self.assertEqual(base + artifact["uri"], path.as_uri())

    def test_paths_are_relative_to_the_source_root_from_a_build_folder(self):
        self.write("build/k.ptx", FAULTY.replace("k.cu", f"{self.folder}/k.cu"))
        for words, uri in [([], f"file://{self.folder}/k.cu"), (["--source-root=.."], "k.cu")]:
            (result,) = self.run_of("k.ptx", *words, cwd="build", status=1)["results"]
            self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri)

    def test_bad_input_is_a_notification(self):
        (invocation,) = self.run_of("k.ptx", "gone.ptx", status=2)["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn("No such file", invocation["toolExecutionNotifications"][0]["message"]["text"])


class Github(FormatTest):
    def test_annotations(self):
        finding, error = self.ptxlint("--format=github", "k.ptx", "gone.ptx", status=2).stdout.splitlines()
        self.assertRegex(finding, r"^::warning file=k\.cu,line=5,col=5,title=mask-compare::.+%0Ahelp: ")
        self.assertRegex(error, r"^::error file=gone\.ptx,title=ptxlint::cannot read")


class OddText(CommandTest):
    """A path or a line of source stays data, whatever it holds."""

    PATH = 'a,b::c%0A "é"\n\x1b[2J.cu'

    def setUp(self):
        super().setUp()
        self.write(self.PATH, FAULTY_SOURCE.encode().replace(b";", b"; // \x1b[2J \xff \xc2\x9b"))
        self.write("k.ptx", FAULTY.replace("k.cu", "".join(f"\\{byte:03o}" for byte in self.PATH.encode())))

    def test_terminal(self):
        text = self.ptxlint("k.ptx", status=1).stdout
        self.assertNotRegex(text, "[\x1b\x9b]")
        self.assertIn(r'a,b::c%0A "é"\x0a\x1b[2J.cu:4:5', text)
        self.assertIn(r"// \x1b[2J \xff \xc2\x9b", text)

    def test_json(self):
        self.assertEqual(self.findings("k.ptx", status=1)[0]["source"]["file"], self.PATH)
        self.write("k.ptx", FAULTY.replace("k.cu", r"jos\351.cu"))
        self.assertEqual(self.findings("k.ptx", status=1)[0]["source"]["file"], "jos\ufffd.cu")

    def test_sarif(self):
        (result,) = json.loads(self.ptxlint("--format=sarif", "k.ptx", status=1).stdout)["runs"][0]["results"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w%.]+$")
        self.assertEqual(unquote(uri), self.PATH)

    def test_github(self):
        (line,) = self.ptxlint("--format=github", "k.ptx", status=1).stdout.splitlines()
        self.assertTrue(line.startswith("::warning file=a%2Cb%3A%3Ac%250A "), line)
