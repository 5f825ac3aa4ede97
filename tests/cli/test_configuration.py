""".ptxlint.json and its schema."""

import json
import re

from harness import FAULTY, FAULTY_SOURCE, ROOT, SOUND, CommandTest, entry, fault, module

try:
    import jsonschema
except ImportError:
    jsonschema = None

SCHEMA = json.loads((ROOT / "cli" / "ptxlint.schema.json").read_text())
SECTION = {
    "disable": ["all"],
    "enable": ["memory"],
    "levels": {"mask-compare": "error"},
    "arch": "sm_80",
    "block": [32, 8],
    "grid": 4,
    "cluster": "2,1",
    "dynamic-shared": 1024,
    "params": {"0": 4096, "1+8": "0x10"},
}
EVERYTHING = SECTION | {
    "$schema": "ptxlint.schema.json",
    "version": 1,
    "kernels": {"k*": SECTION},
    "buffers": {"0": "4*p1"},
    "assume": ["blockDim.x >= 32"],
    "no-host": True,
    "sources": ["*.ptx"],
    "build": "build",
    "nvcc-flags": ["-Iinclude"],
    "architectures": ["sm_80", "sm_90a"],
    "exclude": ["third_party"],
    "fail-on": "never",
    "baseline": "baseline.json",
    "source-root": ".",
    "path-map": {"/old": "src"},
}
MISTAKES = [
    ({"version": 1, "exlude": []}, ":3: error: exlude: unknown key; did you mean 'exclude'?"),
    (
        {"block": 1, "kernels": {"k": {"grid": 1, "blok": 1}}},
        ":6: error: kernels.k.blok: unknown key; did you mean 'block'?",
    ),
    ({"kernels": {"k": {"exclude": []}}}, "belongs at the top level"),
    ({"version": 2}, "reads only version 1"),
    ({"version": "1"}, "expected a number"),
    ({"fail-on": "warn"}, "did you mean 'warning'"),
    ({"levels": {"mask-compare": "eror"}}, "levels.mask-compare: 'eror' is not one of"),
    ({"enable": "memory"}, "expected a list of strings"),
    ({"exclude": [1]}, "expected a list of strings"),
    ({"block": [1, 2, 3, 4]}, "one to three whole numbers"),
    ({"block": []}, "one to three whole numbers"),
    ({"block": 0}, "X[,Y[,Z]]"),
    ({"grid": 1.5}, "whole number"),
    ({"arch": 90}, "such as sm_90"),
    ({"params": {"-1": 1}}, "INDEX[+OFFSET]"),
    ({"buffers": {"0": 1.5}}, "a whole number or an expression"),
    ({"assume": [1]}, "a list of strings"),
    ({"no-host": 1}, "true or false"),
    ({"kernels": []}, "kernels: expected an object"),
    ({"baseline": None}, "expected a string"),
]


class Finding(CommandTest):
    def test_nearest_file_above_each_input(self):
        self.write(".ptxlint.json", {"levels": {"mask-compare": "note"}})
        self.write("strict/.ptxlint.json", {})
        self.write("lax/deep/a.ptx", FAULTY.replace("k.cu", "a.cu"))
        self.write("strict/b.ptx", FAULTY.replace("k.cu", "b.cu"))
        self.assertEqual([finding["level"] for finding in self.findings(".", status=1)], ["note", "warning"])
        self.ptxlint("a.ptx", cwd="lax/deep", status=0)
        self.ptxlint("-", input=FAULTY, status=0)
        self.ptxlint("lax", "--no-config", status=1)
        self.ptxlint("strict", "--config=.ptxlint.json", status=0)
        self.assertIn("cannot read", self.ptxlint("lax", "--config=gone.json", status=2).stderr)

    def test_file_saved_on_windows(self):
        self.write(".ptxlint.json", '\ufeff{\r\n"disable": ["memory"]\r\n}\r\n')
        self.ptxlint(self.write("k.ptx", FAULTY), status=0)


class Keys(CommandTest):
    def test_command_line_wins(self):
        self.write("k.ptx", FAULTY)
        self.write(".ptxlint.json", {"disable": ["memory"], "fail-on": "never"})
        self.assertEqual(self.rules("k.ptx", status=0), [])
        self.assertEqual(self.rules("k.ptx", "--enable=mask-compare", status=0), ["mask-compare"])
        self.ptxlint("k.ptx", "--enable=mask-compare", "--fail-on=warning", status=1)

    def test_per_kernel(self):
        self.write(
            "k.ptx", module(*(entry(fault(10 * i + 4, 10 * i + 5), f"_Z1{name}Pi") for i, name in enumerate("abc")))
        )
        sections = {"[ab]": {"levels": {"mask-compare": "error"}, "block": 128}, "b": {"disable": ["memory"]}}
        self.write(".ptxlint.json", {"block": 256, "kernels": sections})
        report = self.report("k.ptx", status=1)
        self.assertEqual(
            [(f["kernel"], f["level"]) for f in report["findings"]], [("_Z1aPi", "error"), ("_Z1cPi", "warning")]
        )
        self.assertEqual([kernel["block"][0] for kernel in report["kernels"]], [128, 128, 256])

    def test_exclude_inputs_and_sources(self):
        self.write("vendor/lib/v.ptx", FAULTY)
        self.write("vendor/k.cu", FAULTY_SOURCE)
        self.write("mine.ptx", FAULTY.replace("k.cu", "vendor/k.cu"))
        for glob in ["vendor", "./vendor/", "vendor/**", "**/vendor/*"]:
            self.write(".ptxlint.json", {"exclude": [glob]})
            report = self.report(".", "vendor/lib/v.ptx", status=0)
            self.assertEqual(([kernel["file"] for kernel in report["kernels"]], report["findings"]), (["mine.ptx"], []))
        self.write(".ptxlint.json", {"exclude": ["vend"]})
        (self.folder / "vendor" / "k.cu").unlink()
        self.assertEqual(len(self.report(".", status=1)["kernels"]), 2)

    def test_paths_are_relative_to_the_file(self):
        self.write("src/k.cu", FAULTY_SOURCE)
        self.write("build/k.ptx", FAULTY.replace("k.cu", "/old/k.cu"))
        for keys in [{"path-map": {"/old": "src"}}, {"source-root": "src"}]:
            self.write(".ptxlint.json", keys)
            self.assertIn("    4 |     int mask", self.ptxlint("k.ptx", cwd="build", status=1).stdout)

    def test_every_key_at_once(self):
        self.write(".ptxlint.json", EVERYTHING)
        self.ptxlint(self.write("k.ptx", SOUND), "--write-baseline=baseline.json", status=0)
        report = self.report(self.write("k.ptx", FAULTY), status=0)
        self.assertEqual([finding["level"] for finding in report["findings"]], ["error"])
        self.assertEqual([(kernel["arch"], kernel["block"]) for kernel in report["kernels"]], [("sm_80", [32, 8, 1])])

    def test_example_in_the_manual(self):
        self.write(
            ".ptxlint.json", re.search(r"(?s)```json\n(.*?)```", (ROOT / "docs" / "configuration.md").read_text())[1]
        )
        self.assertEqual(len(self.report(self.write("k.ptx", SOUND), "--no-baseline", status=0)["kernels"]), 1)


class Mistakes(CommandTest):
    def test_each_is_named_with_its_place(self):
        self.write("k.ptx", SOUND)
        for content, said in MISTAKES + [
            ({"enable": ["mask-compar"]}, "did you mean 'mask-compare'"),
            ('{\n"block": 1,\n}', ":3: error: not valid JSON"),
            ('{"block": 1, "block": 2}', "duplicate"),
            ("[]", "expected an object"),
            ("", "not valid JSON"),
        ]:
            with self.subTest(content):
                self.write(".ptxlint.json", content)
                self.assertIn(said, self.ptxlint("k.ptx", status=2).stderr)

    def test_inputs_under_another_file_are_still_checked(self):
        self.write("a/.ptxlint.json", "{")
        report = self.report(
            self.write("a/1.ptx", FAULTY), self.write("a/2.ptx", FAULTY), self.write("b/3.ptx", FAULTY), status=2
        )
        self.assertEqual((len(report["errors"]), [kernel["file"] for kernel in report["kernels"]]), (1, ["b/3.ptx"]))


class Schema(CommandTest):
    def test_agrees_with_the_program(self):
        if not jsonschema:
            self.skipTest("Python's jsonschema is not installed")
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        validator = jsonschema.Draft7Validator(SCHEMA)
        validator.validate(EVERYTHING)
        self.assertEqual(set(SCHEMA["properties"]), set(EVERYTHING))
        self.assertEqual([content for content, _ in MISTAKES if validator.is_valid(content)], [])
