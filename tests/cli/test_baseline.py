"""Baselines, and the fingerprints that they rest on."""

import json
import resource
import shutil

from harness import (
    FAULTY,
    FAULTY_SOURCE,
    FAULTY_WITHOUT_LINES,
    ROOT,
    SOUND,
    CommandTest,
    entry,
    fault,
    lines_of,
    module,
    race,
)

# `put` is on line 1 and `get` on line 2. The kernel calls them for `s` on lines 4 and 5, and for `t` on 6 and 7.
HELPERS = """\
__device__ void put(int *p) { p[threadIdx.x] = 1; }
__device__ int get(int *p) { return p[threadIdx.x ^ 64]; }
__global__ void k(int *out) {
    put(s);
    out[0] = get(s);
    put(t);
    out[1] = get(t);
}
"""
ON_S, ON_T = race([4, 1], [5, 2]), race([6, 1], [7, 2], "t")


class BaselineTest(CommandTest):
    def accept(self, *inputs):
        self.ptxlint(*inputs, "--write-baseline=base.json", status=0)

    def fresh(self, *inputs):
        return self.findings(*inputs, "--baseline=base.json", "--fail-on=never", status=0)

    def entries(self, name="base.json"):
        return json.loads((self.folder / name).read_text())["findings"]

    def setUp(self):
        super().setUp()
        self.write("k.cu", FAULTY_SOURCE)
        self.accept(self.write("k.ptx", FAULTY))


class Matching(BaselineTest):
    def test_accepted_finding_is_counted_but_not_shown(self):
        text = self.ptxlint("k.ptx", "--baseline=base.json", status=0).stdout
        self.assertEqual(text, "No findings in 1 kernel: 1 faulty (1 finding in the baseline).\n")

    def test_moved_reformatted_and_recompiled_in_another_checkout(self):
        self.write("elsewhere/k.cu", "\n\n\n" + FAULTY_SOURCE.replace(" = ", "=").replace(";", "; // a remark"))
        text = module(entry(fault(7, 8)), files=[f"{self.folder}/elsewhere/k.cu"]).replace("%r", "%x")
        self.write("other.ptx", text.replace("sm_90", "sm_80"))
        self.assertEqual(self.fresh("other.ptx"), [])
        before, after = (self.findings(name, status=1)[0]["fingerprint"] for name in ("k.ptx", "other.ptx"))
        self.assertEqual(before, after)

    def test_copy_in_another_folder_of_the_project_is_new(self):
        self.write(".ptxlint.json", {})
        for folder in ["p", "q", "worktree/p"]:
            self.write(f"{folder}/k.cu", FAULTY_SOURCE)
            self.write(f"{folder}/k.ptx", FAULTY)
        self.ptxlint("p/k.ptx", "--write-baseline=base.json", "--prune-baseline", status=0)
        self.assertEqual(len(self.fresh("q/k.ptx")), 1)
        self.assertEqual(self.fresh("worktree/p/k.ptx"), [])
        shutil.rmtree(self.folder / "p")
        self.assertEqual(self.fresh("q/k.ptx"), [])

    def test_second_fault_above_the_first_is_the_new_one(self):
        lines = FAULTY_SOURCE.splitlines(keepends=True)
        self.write("k.cu", "".join([*lines[:3], "m = less(a, b);\n", "if (m == f) x();\n", *lines[3:]]))
        (finding,) = self.fresh(self.write("k.ptx", module(entry(fault(4, 5) + fault(6, 7)))))
        self.assertLessEqual({4, 5}, lines_of(finding))

    def test_second_fault_that_reads_the_same_is_new(self):
        lines = FAULTY_SOURCE.splitlines(keepends=True)
        self.write("k.cu", "".join(lines[:5] + lines[3:]))
        self.assertEqual(len(self.fresh(self.write("k.ptx", module(entry(fault(4, 5) + fault(6, 7)))))), 1)

    def test_one_fault_traded_for_another_is_new(self):
        self.write("k.cu", FAULTY_SOURCE.replace("greater", "less"))
        self.assertEqual(len(self.fresh("k.ptx")), 1)

    def test_new_instance_is_known_and_new_kernel_is_not(self):
        self.accept(self.write("k.ptx", module(entry(fault(), "_Z1kILi2EEvPi"))))
        self.write("k.ptx", module(*(entry(fault(), name) for name in ["_Z1kILi1EEvPi", "_Z1kILi2EEvPi", "other"])))
        self.assertEqual([(finding["kernel"], finding["also_in"]) for finding in self.fresh("k.ptx")], [("other", [])])

    def test_names_that_nvcc_makes_from_the_path(self):
        name = "_ZN36_GLOBAL__N__{}_4_k_cu_e976b65f1kEPi"
        self.accept(self.write("k.ptx", module(entry(fault(), name.format("8fc78020")))))
        self.assertEqual(self.fresh(self.write("k.ptx", module(entry(fault(), name.format("01234567"))))), [])

    def test_source_at_hand_on_only_one_occasion(self):
        (self.folder / "k.cu").unlink()
        self.assertEqual(self.fresh("k.ptx"), [])
        self.accept("k.ptx")
        self.write("k.cu", FAULTY_SOURCE)
        self.assertEqual(self.fresh("k.ptx"), [])

    def test_without_lines(self):
        self.accept(self.write("k.ptx", FAULTY_WITHOUT_LINES))
        self.assertEqual(self.fresh(self.write("k.ptx", "\n\n" + FAULTY_WITHOUT_LINES.replace("%r", "%x"))), [])
        second = fault(None, None, "%r8").replace("%r4", "%r0")
        (finding,) = self.fresh(self.write("k.ptx", module(entry(second + fault(None, None), line=None), files=())))
        self.assertLess(finding["ptx"]["line"], 19)

    def test_named_by_the_configuration(self):
        self.write(".ptxlint.json", {"baseline": "base.json"})
        self.write("build/k.ptx", FAULTY.replace("k.cu", "../k.cu"))
        self.ptxlint("k.ptx", cwd="build", status=0)
        self.ptxlint("k.ptx", "--no-baseline", status=1)
        self.accept("k.ptx")
        self.ptxlint("k.ptx", status=0)

    def test_each_input_has_its_own_baseline(self):
        for project in "pq":
            self.write(f"{project}/k.cu", FAULTY_SOURCE)
            self.write(f"{project}/k.ptx", FAULTY)
        self.write("p/g.ptx", SOUND.replace(" k(", " g("))
        self.write("p/.ptxlint.json", {"baseline": "base.json"})
        self.ptxlint("p/k.ptx", "--write-baseline=p/base.json", status=0)
        both = ("q/k.ptx", "p/k.ptx")
        for inputs in [("p/g.ptx", "q/k.ptx"), both, (*both, "--baseline=p/base.json")]:
            self.assertEqual([found["source"]["path"] for found in self.findings(*inputs, status=1)], ["q/k.cu"])

    def test_race_through_the_same_helpers_is_new(self):
        self.write("k.cu", HELPERS)
        whole_in_helper = [race([4, 1], [4, 2]), race([6, 1], [6, 2], "t")]
        for accepted, other in [(ON_S, ON_T), (ON_S, race([6, 1], [7, 2])), whole_in_helper]:
            self.accept(self.write("k.ptx", module(entry(accepted))))
            self.assertEqual(self.fresh("k.ptx"), [])
            self.assertEqual(len(self.fresh(self.write("k.ptx", module(entry(other))))), 1)

    def test_rewrapped_statement_is_known(self):
        wrapped = FAULTY_SOURCE.replace("sum), flag", "sum), // both\n        flag").replace(") out[t]", ")\n out[t]")
        self.write("k.cu", wrapped)
        self.write("k.ptx", module(entry(fault(4, 6) + fault(5, 6))))
        self.assertEqual(self.fresh("k.ptx"), [])
        self.accept("k.ptx")
        self.write("k.cu", FAULTY_SOURCE)
        self.assertEqual(self.fresh(self.write("k.ptx", FAULTY)), [])

    def test_statements_that_share_a_line_and_then_do_not(self):
        joined = FAULTY_SOURCE.replace("out[t] = 9;", "{ out[t] = 9; }")
        split = joined.replace("{ out[t] = 9; }", "{\n        out[t] = 9;\n    }")
        for before, after in [((joined, 5), (split, 6)), ((split, 6), (joined, 5))]:
            self.write("k.cu", before[0])
            self.accept(self.write("k.ptx", module(entry(fault(4, before[1])))))
            self.write("k.cu", after[0])
            self.assertEqual(self.fresh(self.write("k.ptx", module(entry(fault(4, after[1]))))), [])
        self.accept("k.ptx")
        self.write("k.cu", joined.replace("= 9", "= 8"))
        self.assertEqual(len(self.fresh("k.ptx")), 1)

    def test_rewrapped_python_is_known(self):
        self.write("k.py", "import triton\n\n\nm = greater(a, b)\nstore(p, m == f)\n")
        self.accept(self.write("k.ptx", FAULTY.replace("k.cu", "k.py")))
        self.write("k.py", "import triton\n\n\nm = greater(a, b)\nstore(\n    p,\n    m == f,\n)\n")
        self.assertEqual(self.fresh(self.write("k.ptx", module(entry(fault(4, 7)), files=["k.py"]))), [])

    def test_entry_that_matches_nothing_is_named(self):
        said = self.ptxlint(self.write("k.ptx", SOUND), "--baseline=base.json", status=0).stderr
        self.assertRegex(said, r"base.json: 1 entry no longer matches.*\n  k: .* \[mask-compare\]")
        self.write("g.ptx", SOUND.replace(" k(", " g("))
        for words in [["g.ptx"], ["k.ptx", "--disable=memory"]]:
            self.assertEqual(self.ptxlint(*words, "--baseline=base.json", status=0).stderr, "")


class Rewriting(BaselineTest):
    def kept(self):
        return [(entry["kernel"], entry["file"]) for entry in self.entries()]

    def setUp(self):
        super().setUp()
        self.write("lib/k.cu", FAULTY_SOURCE)
        self.write("lib/k.ptx", module(entry(fault()), entry(fault(), "g")))
        self.accept("lib/k.ptx")

    def test_kernels_that_were_not_analysed_keep_their_entries(self):
        everything = [("g", "lib/k.cu"), ("k", "k.cu"), ("k", "lib/k.cu")]
        self.assertEqual(self.kept(), everything)
        for words in [["lib/k.ptx", "--kernel=g"], ["k.ptx"], ["k.ptx", "--disable=memory"]]:
            self.accept(*words)
            self.assertEqual(self.kept(), everything)
        self.accept(self.write("k.ptx", SOUND))
        self.assertEqual(self.kept(), [("g", "lib/k.cu"), ("k", "lib/k.cu")])

    def test_instance_in_another_input_keeps_its_entry(self):
        self.accept(self.write("two.ptx", module(entry(fault(), "_Z1tILi2EEvPi"))))
        self.accept(self.write("one.ptx", module(entry("", "_Z1tILi1EEvPi"))))
        self.assertIn(("t", "k.cu"), self.kept())
        self.accept(self.write("two.ptx", module(entry("", "_Z1tILi2EEvPi"))))
        self.assertNotIn(("t", "k.cu"), self.kept())

    def test_pruning(self):
        self.ptxlint("lib/k.ptx", "gone.ptx", "--baseline=base.json", "--prune-baseline", status=2)
        self.assertEqual(len(self.kept()), 3)
        self.accept("lib/k.ptx", "--prune-baseline")
        self.assertEqual(self.kept(), [("g", "lib/k.cu"), ("k", "lib/k.cu")])
        self.write("lib/k.ptx", module(entry(fault()), entry(fault(), "new")))
        self.ptxlint("lib/k.ptx", "--baseline=base.json", "--prune-baseline", status=1)
        self.assertEqual(self.kept(), [("k", "lib/k.cu")])
        self.assertIn("no baseline", self.ptxlint("k.ptx", "--prune-baseline", status=2).stderr)

    def test_only_a_baseline_is_replaced(self):
        for name, content in [("k.cu", FAULTY_SOURCE), ("a.json", '{"findings": []}'), ("b.json", "<<<<<<< ours")]:
            self.ptxlint("--write-baseline", self.write(name, content), "k.ptx", status=2)
            self.assertEqual((self.folder / name).read_text(), content)
        self.ptxlint("--write-baseline", self.write("empty", ""), "k.ptx", status=0)


class Released(BaselineTest):
    """The baselines in that folder were written by ptxlint 0.1.0 from the PTX beside them, and stay as they are."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "cli" / "released", self.folder, dirs_exist_ok=True)

    def test_still_matches_and_is_brought_up_to_date(self):
        for name in ["base.json", "without_source.json"]:
            for _ in range(2):
                done = self.ptxlint("faults.ptx", f"--baseline={name}", status=0)
                self.assertEqual((done.stderr, "in the baseline" in done.stdout), ("", True))
                self.ptxlint("faults.ptx", f"--write-baseline={name}", status=0)
            self.assertEqual({entry["file"] for entry in self.entries(name)}, {"faults.cu"})

    def test_matches_without_the_source(self):
        (self.folder / "faults.cu").unlink()
        self.ptxlint("faults.ptx", "--baseline=without_source.json", status=0)

    def test_entries_of_other_kernels_are_kept_whole(self):
        before = self.entries()
        self.accept("k.ptx")
        self.assertEqual([entry for entry in self.entries() if entry["kernel"] != "k"], before)

    def test_race_on_another_array_is_new(self):
        self.write("faults.ptx", (self.folder / "faults.ptx").read_text().replace("E5first", "E5other"))
        self.assertEqual([found["witness"]["variable"] for found in self.fresh("faults.ptx")], ["other"])

    def test_rewrapped_statement_is_known(self):
        source = (self.folder / "faults.cu").read_text()
        self.write("faults.cu", source.replace("= tile[255 - t];\n}", "=\n        tile[255 - t]; }"))
        self.assertNotEqual((self.folder / "faults.cu").read_text(), source)
        self.assertEqual(self.fresh("faults.ptx"), [])

    def test_race_that_now_has_a_more_exact_rule(self):
        """These two were written with an `add` in place of the `selp`, which makes it a plain race."""
        for name in ["as_race.json", "as_race_without_source.json"]:
            self.assertEqual([entry["rule"] for entry in self.entries(name)], ["global-race"])
            self.assertEqual(self.rules("faults.ptx", "--kernel=report", status=1), ["selp-store"])
            self.ptxlint("faults.ptx", "--kernel=report", f"--baseline={name}", status=0)


class File(BaselineTest):
    def content(self):
        return (self.folder / "base.json").read_text()

    def test_has_a_version_and_does_not_change_with_the_lines(self):
        before = self.content()
        self.assertEqual(json.loads(before)["baseline_version"], 1)
        self.write("k.cu", "\n" + FAULTY_SOURCE)
        self.accept(self.write("k.ptx", module(entry(fault(5, 6)))))
        self.assertEqual(self.content(), before)

    def test_unreadable_file_is_an_error_and_hides_nothing(self):
        for content, said in [
            ({"baseline_version": 2, "findings": []}, "of version 2"),
            (self.report("k.ptx", status=1), "not a baseline"),
            ({"baseline_version": 1, "findings": [{"rule": "mask-compare"}]}, "finding 1 lacks"),
            (self.content()[:50], "not valid JSON"),
        ]:
            report = self.report("k.ptx", f"--baseline={self.write('bad.json', content)}", status=2)
            self.assertEqual((said in report["errors"][0]["message"], len(report["findings"])), (True, 1))
        self.assertIn("No such file", self.ptxlint("k.ptx", "--baseline=gone.json", status=2).stderr)

    def test_old_file_survives_a_bad_input_and_a_failed_write(self):
        before = self.content()
        self.write("k.ptx", SOUND)
        self.assertIn("not written", self.ptxlint("k.ptx", "gone.ptx", "--write-baseline=base.json", status=2).stderr)
        self.ptxlint(
            "k.ptx",
            "--write-baseline=base.json",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
            status=2,
        )
        self.assertEqual((self.content(), [path.name for path in self.folder.glob("base*")]), (before, ["base.json"]))

    def test_link_is_written_through(self):
        (self.folder / "link.json").symlink_to("base.json")
        self.ptxlint(self.write("k.ptx", SOUND), "--write-baseline=link.json", status=0)
        self.assertEqual(json.loads(self.content())["findings"], [])
