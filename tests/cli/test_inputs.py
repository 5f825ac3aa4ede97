"""Files, folders and standard input, good and bad, and what becomes of the output."""

import os
import resource
import subprocess

from harness import FAULTY, HEADER, PTXLINT, SOUND, CommandTest, entry, fault, module, race


class GoodInputs(CommandTest):
    def test_exit_status_follows_fail_on(self):
        self.write("faulty.ptx", FAULTY)
        self.ptxlint(self.write("clean.ptx", SOUND), status=0)
        self.ptxlint("faulty.ptx", status=1)
        self.ptxlint("faulty.ptx", "--fail-on=error", status=0)
        self.assertEqual(self.rules("faulty.ptx", "--fail-on=never", status=0), ["mask-compare"])

    def test_note_fails_only_on_request(self):
        self.write("k.ptx", "// ptxlint: ignore[mask-compare]\n" + SOUND)
        self.ptxlint("k.ptx", status=0)
        self.ptxlint("k.ptx", "--fail-on=note", status=1)

    def test_standard_input(self):
        (finding,) = self.findings("-", input=FAULTY, status=1)
        self.assertEqual(finding["ptx"]["file"], "<stdin>")

    def test_folder_is_searched_in_order_and_each_file_checked_once(self):
        for name in ["d/z.ptx", "d/deep/er/m.ptx", "d/a.ptx", "d/other.txt"]:
            self.write(name, SOUND)
        (self.folder / "d" / "loop").symlink_to(".")
        os.mkfifo(self.folder / "d" / "pipe.ptx")
        kernels = self.report("d", "d/a.ptx", status=0)["kernels"]
        self.assertEqual([kernel["file"] for kernel in kernels], ["d/a.ptx", "d/deep/er/m.ptx", "d/z.ptx"])

    def test_file_as_an_editor_saves_it(self):
        expected = self.findings(self.write("k.ptx", FAULTY), status=1)
        for text in ["\ufeff" + FAULTY, FAULTY.replace("\n", "\r\n"), FAULTY + "\0", FAULTY.rstrip()]:
            self.assertEqual(self.findings(self.write("k.ptx", text), status=1), expected)

    def test_modules_of_a_dump_are_numbered(self):
        self.write("dump.ptx", SOUND + SOUND.replace("sm_90", "sm_90a"))
        kernels = self.report("dump.ptx", status=0)["kernels"]
        self.assertEqual([(kernel["module"], kernel["arch"]) for kernel in kernels], [(0, "sm_90"), (1, "sm_90a")])

    def test_strings_cut_out_of_a_binary(self):
        kernels = self.report(self.write("cut.ptx", (SOUND + "\0") * 2), status=0)["kernels"]
        self.assertEqual([kernel["module"] for kernel in kernels], [0, 1])

    def test_function_checked_alone_is_not_a_kernel(self):
        report = self.report(self.write("f.ptx", FAULTY.replace(".entry", ".func")), "--block=256", status=1)
        self.assertIn(("mask-compare", "k"), [(finding["rule"], finding["kernel"]) for finding in report["findings"]])
        self.assertEqual(report["kernels"], [])

    def test_module_with_nothing_in_it(self):
        self.assertIn("no kernel and no function", self.ptxlint(self.write("head.ptx", HEADER), status=0).stderr)

    def test_output_is_the_same_on_any_number_of_threads(self):
        for n in range(6):
            kernels = [entry(fault(10 * i + 4, 10 * i + 5), f"k{n}_{i}") for i in range(8)]
            self.write(f"{n}.ptx", 3 * module(*kernels, files=[f"k{n % 2}.cu"]))
        one, *others = (self.report(".", "-j", threads, status=1) for threads in ["1", "2", "7", "64"])
        self.assertEqual((len(one["kernels"]), len(one["findings"])), (6 * 3 * 8, 2 * 8))
        self.assertEqual(others, [one] * 3)

    def test_long_dump_is_read_in_parts(self):
        padded = module(entry(fault(None, None), line=None), files=()) + "//\n" * 60_000
        self.write("dump.ptx", 5 * ("\nFatbin ptx code:\n================\narch = sm_90\n\n" + padded))
        one, other = (self.report("dump.ptx", "-j", threads, status=1) for threads in "14")
        self.assertEqual([kernel["module"] for kernel in one["kernels"]], [0, 1, 2, 3, 4])
        self.assertEqual(one, other)
        self.write("dump.ptx", (self.folder / "dump.ptx").read_text() + "oops")
        found = self.findings("dump.ptx", status=2)
        lines = [finding["ptx"]["line"] for finding in found if finding["rule"] == "syntax"]
        self.assertEqual(lines, [(self.folder / "dump.ptx").read_text().count("\n") + 1])


class Selection(CommandTest):
    def test_kernel_by_any_form_of_its_name(self):
        mangled = "_ZN2ns6reduceILi256EEEvPf"
        self.write("k.ptx", module(entry("", mangled), entry("", "other")))
        for glob in [mangled, "void ns::reduce<256>(float*)", "ns::reduce<256>", "ns::reduce", "*reduce*"]:
            kernels = self.report("k.ptx", f"--kernel={glob}", status=0)["kernels"]
            self.assertEqual([kernel["display_name"] for kernel in kernels], ["void ns::reduce<256>(float*)"])
        self.assertEqual(len(self.report("k.ptx", "--kernel=other", "--kernel=ns::*", status=0)["kernels"]), 2)
        self.assertIn("no kernel matches", self.ptxlint("k.ptx", "--kernel=reduc", status=2).stderr)

    def test_rules_are_switched_from_left_to_right(self):
        self.write("k.ptx", FAULTY)
        for words in [["--disable=memory"], ["--disable=syntax,mask-*"], ["--enable=memory", "--disable=all"]]:
            self.assertEqual(self.rules("k.ptx", *words, status=0), [])
        self.assertEqual(self.rules("k.ptx", "--disable=all", "--enable=mask-compare", status=1), ["mask-compare"])

    def test_launch_and_architecture_reach_the_analysis(self):
        (kernel,) = self.report(self.write("k.ptx", FAULTY), "--block=128,2", "--arch=sm_80", status=1)["kernels"]
        self.assertEqual((kernel["block"], kernel["block_from"], kernel["arch"]), ([128, 2, 1], "option", "sm_80"))

    def test_syntax_only_runs_no_rule(self):
        report = self.report(self.write("k.ptx", FAULTY), "--syntax-only", status=0)
        self.assertEqual((report["findings"], [kernel["name"] for kernel in report["kernels"]]), ([], ["k"]))

    def test_dump_replaces_the_report(self):
        self.write("k.ptx", FAULTY)
        self.assertTrue(self.ptxlint("k.ptx", "--dump=cfg", status=0).stdout.startswith("digraph"))
        for kind in ["ssa", "uniformity", "intervals"]:
            self.assertRegex(self.ptxlint("k.ptx", f"--dump={kind}", status=0).stdout, r"\bk\b")


class BadInputs(CommandTest):
    def test_each_is_named_and_the_rest_are_checked(self):
        self.write("good.ptx", FAULTY)
        for name, content, said in [
            ("missing.ptx", None, "No such file"),
            ("binary.ptx", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
            ("wide.ptx", FAULTY.encode("utf-16"), "UTF-16"),
            ("wide-unmarked.ptx", FAULTY.encode("utf-16-le"), "UTF-16"),
            ("zeros.ptx", bytes(4096), "binary"),
        ]:
            with self.subTest(name):
                report = self.report(self.write(name, content) if content else name, "good.ptx", status=2)
                self.assertEqual(
                    [(error["file"], said in error["message"]) for error in report["errors"]], [(name, True)]
                )
                self.assertEqual([finding["rule"] for finding in report["findings"]], ["mask-compare"])

    def test_file_past_the_limit_is_refused(self):
        os.truncate(self.folder / self.write("huge.ptx", HEADER), (1 << 30) + 1)
        self.assertIn("over the limit", self.ptxlint("huge.ptx", status=2).stderr)

    def test_syntax_error_spares_the_other_kernels(self):
        self.write("k.ptx", module(entry("    add.u32 %r1, , ;\n", "broken"), entry(fault())))
        report = self.report("k.ptx", "--disable=input", "--fail-on=never", status=2)
        found = [(finding["rule"], finding["kernel"]) for finding in report["findings"]]
        self.assertEqual(found, [("syntax", "broken"), ("mask-compare", "k")])
        self.assertEqual(report["findings"][0]["ptx"], {"file": "k.ptx", "line": 15, "column": 18})
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["k"])

    def test_file_that_is_cut_off(self):
        self.assertEqual(self.rules(self.write("k.ptx", FAULTY[: FAULTY.index("%r3")]), status=2), ["syntax"])


class Trouble(CommandTest):
    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            done = self.ptxlint(self.write("k.ptx", SOUND), stdout=full, status=2)
        self.assertIn("No space left", done.stderr)

    def test_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.ptxlint(self.write("k.ptx", FAULTY), stdout=writer, status=2).stderr, "")

    def limit_memory(self, limit):
        if "Sanitizer" in self.ptxlint("--version", env={"ASAN_OPTIONS": "help=1"}, status=0).stderr:
            self.skipTest("AddressSanitizer cannot start under a memory limit")
        return lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

    def test_file_that_does_not_fit_in_memory(self):
        os.truncate(self.folder / self.write("big.ptx", SOUND), 512 << 20)
        done = self.ptxlint("big.ptx", preexec_fn=self.limit_memory(128 << 20), status=2)
        self.assertIn("out of memory", done.stderr)

    def test_many_races_under_many_branches_fit_in_memory(self):
        step = """setp.eq.s32 %p0, %r0, -{0}; @%p0 bra END; st.shared.u32 [%r4], %r1;
            setp.eq.s32 %p0, %r0, -{0}000; @%p0 bra END; st.shared.u32 [%r5], %r1; bar.sync 0;
        """
        steps = "".join(step.format(i) for i in range(1, 201))
        kernel = f""".extern .shared .align 4 .b8 s[];
            .entry k(.param .u32 pitch) {{
            .reg .b32 %r<6>; .reg .pred %p0;
            ld.param.u32 %r0, [pitch]; mov.u32 %r1, %tid.y; mov.u32 %r2, %tid.x; mov.u32 %r4, s;
            mad.lo.s32 %r3, %r1, %r0, %r2; mad.lo.s32 %r4, %r3, 4, %r4; mad.lo.s32 %r5, %r0, 4, %r4;
            {steps}
            END: ret;
        }}"""
        self.write("k.ptx", module(kernel))
        done = self.ptxlint("k.ptx", "--block=32,4", preexec_fn=self.limit_memory(512 << 20), status=1)
        self.assertIn("[shared-race]", done.stdout)

    def test_memory_may_run_out_at_any_point(self):
        self.write("k.ptx", module(*(entry(race(), f"k{i}") for i in range(20))))
        words = ["k.ptx", "-j3", "--format=sarif"]
        endings = set()
        for step in range(30):
            limit = self.limit_memory(int(600_000 * 1.2**step))
            done = subprocess.run([PTXLINT, *words], cwd=self.folder, capture_output=True, text=True, preexec_fn=limit)
            endings.add((done.returncode, done.stderr if done.returncode == 2 else done.stdout))
        whole = self.ptxlint(*words, status=1).stdout
        self.assertEqual(endings, {(1, whole), (2, "ptxlint: error: out of memory\n")})
