"""Verdicts, conditions, and the dumps that explain them."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PTXLINT", str(ROOT / "build/ptxlint"))
LAYOUTS = str(ROOT / "tests/fixtures/assumptions/host_sized_layout.cu.ptx")


def run(*words):
    return subprocess.run([PROGRAM, "--no-config", "--block=256", *words], capture_output=True, text=True)


def verdicts(*words):
    return {k["name"]: k["verdict"] for k in json.loads(run("--format=json", *words, LAYOUTS).stdout)["kernels"]}


class Verdicts(unittest.TestCase):
    def test_each_kernel_has_one_whatever_rules_are_on(self):
        wanted = dict(ok_strided="conditional", bad_shifted="faulty", ok_rows="clean", bad_neighbour_in_row="faulty")
        for words in ([], ["--disable=shared-race,global-race"], ["--enable=performance,same-value-write"]):
            self.assertEqual(verdicts(*words), wanted)

    def test_the_last_line_counts_them_and_says_how_to_see_conditions(self):
        done = run(LAYOUTS)
        last = (done.stdout + done.stderr).splitlines()[-1]
        self.assertIn("in 4 kernels: 2 faulty, 1 conditional, 1 clean", last)
        self.assertIn("--enable=conditional-fault", last)

    def test_a_condition_names_its_assumption_in_json_and_sarif(self):
        kernel = json.loads(run("--format=json", "--kernel=ok_strided", LAYOUTS).stdout)["kernels"][0]
        self.assertEqual([c["assumption"] for c in kernel["conditions"]], ["host-sized-layout"])
        self.assertTrue(kernel["complete"])
        sarif = json.loads(run("--format=sarif", "--kernel=ok_strided", LAYOUTS).stdout)
        self.assertEqual(sarif["runs"][0]["properties"]["kernels"][0]["conditions"], kernel["conditions"])

    def test_a_given_value_convicts(self):
        self.assertEqual(verdicts("--kernel=ok_strided", "--param=2=8"), {"ok_strided": "faulty"})
        self.assertEqual(verdicts("--kernel=ok_strided", "--param=2=3"), {"ok_strided": "clean"})

    def test_the_dumps_say_why_nothing_was_reported(self):
        ledger = run("--dump=obligations", "--kernel=ok_strided", LAYOUTS).stdout
        self.assertRegex(ledger, r"conditional +race +line \d+ st.shared.* \[host-sized-layout\]")
        self.assertNotIn("pending", ledger)
        runs = run("--dump=runs", "--kernel=ok_strided", LAYOUTS).stdout
        self.assertRegex(runs, r"p2=256.*\n +a race in shared memory at line \d+")
        self.assertRegex(runs, r": host-sized-layout\n")

    def test_the_dumps_show_what_the_launch_sets_aside(self):
        ptx = str(ROOT / "tests/fixtures/assumptions/data_in_range.cu.ptx")
        ledger = run("--dump=obligations", "--kernel=ok_gather", "--block=64", "--buffer=1=400", ptx).stdout
        self.assertRegex(ledger, r"ok_gather: conditional\n(.*\n)* +conditional +launch .* \[data-in-range\]")

    def test_every_assumption_has_its_fixtures(self):
        listed = run("--list-rules=markdown").stdout.partition("## Assumptions")[2]
        ids = [line.split("`")[1] for line in listed.splitlines() if line.startswith("| `")]
        self.assertGreater(len(ids), 9)
        for name in ids:
            text = (ROOT / "tests/fixtures/assumptions" / f"{name.replace('-', '_')}.cu").read_text()
            for part in " ok_", "expect: conditional-fault", " bad_":
                self.assertTrue(part in text, f"the fixture of {name} has no '{part}'")

    def test_a_long_unrolled_scatter_is_not_clean(self):
        store = "ld.global.u32 x, [p+{at}]; and.b32 x, x, 252; add.u32 x, x, a; st.shared.u32 [x], t;\n"
        text = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 in) {\n"
        text += ".reg .b32 x, t, a; .reg .b64 p, o; .shared .align 4 .b32 s[64]; mov.u32 t, %tid.x; mov.u32 a, s;\n"
        text += "ld.param.u64 p, [in]; mul.wide.u32 o, t, 4; add.u64 p, p, o;\n"
        text += "".join(store.format(at=256 * i) for i in range(200)) + "}\n"
        command = [PROGRAM, "--no-config", "--block=64", "--format=json", "-"]
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        self.assertIn(result.returncode, (0, 1))
        self.assertNotEqual(json.loads(result.stdout)["kernels"][0]["verdict"], "clean")

    def test_memory_follows_what_is_live_in_a_long_kernel(self):
        diamond = "setp.lt.u32 p, x, {i}; @p bra A{i}; add.u32 x, x, 3; bra B{i}; A{i}: xor.b32 x, x, t; B{i}:\n"
        text = ".version 8.0\n.target sm_80\n.entry k() { .reg .b32 x, t, a; .reg .pred p; .shared .b32 s[1024];\n"
        text += "mov.u32 t, %tid.x; mov.u32 x, t;\n" + "".join(diamond.format(i=i) for i in range(10000))
        text += "and.b32 x, x, 1020; mov.u32 a, s; add.u32 a, a, x; st.shared.u32 [a], t; }\n"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.ptx").write_text(text)
            peaks = [peak_kilobytes(f"--block={threads}", f"{folder}/k.ptx") for threads in (32, 1024)]
        self.assertLess(peaks[1], 1.5 * peaks[0])


def peak_kilobytes(*words):
    quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with subprocess.Popen([PROGRAM, "--no-config", *words], **quiet) as child:
        usage = os.wait4(child.pid, 0)[2]
    return usage.ru_maxrss
