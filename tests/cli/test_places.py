"""Where a finding points, and when several are one."""

from harness import FAULTY, FAULTY_SOURCE, FAULTY_WITHOUT_LINES, CommandTest, entry, fault, lines_of, module, race

TOOLKIT = "/usr/local/cuda/bin/../targets/x86_64-linux/include/sm_30_intrinsics.hpp"


def chains(finding):
    places = [finding, *finding["related"]]
    return [[(frame["file"], frame["line"]) for frame in place["frames"]] for place in places]


class Frames(CommandTest):
    def test_source_is_the_innermost_frame_of_the_users(self):
        body = fault([4, (2, 20), (3, 300)], [5, (2, 21), (3, 300)])
        (finding,) = self.findings(self.write("k.ptx", module(entry(body), files=["k.cu", "h.cuh", TOOLKIT])), status=1)
        self.assertEqual(finding["source"]["file"], "h.cuh")
        self.assertIn([(TOOLKIT, 300), ("h.cuh", 20), ("k.cu", 4)], chains(finding))
        self.assertIn(" from | k.cu:4:5\n", self.ptxlint("k.ptx", status=1).stdout)

    def test_projects_own_cuda_include_folder_is_not_the_toolkit(self):
        header = "/src/project/cuda/include/tile.cuh"
        self.write("k.ptx", module(entry(fault([4, (2, 20)], [5, (2, 21)])), files=["k.cu", header]))
        self.assertEqual(self.findings("k.ptx", status=1)[0]["source"]["file"], header)

    def test_frames_go_on_through_a_call(self):
        callee = entry(fault(), "f").replace(".visible .entry f(.param .u64 out)", ".func f()")
        callee = callee.replace("ld.param.u64 %rd1, [out];", "mov.u64 %rd1, 0;").replace(
            "st.global.u32 [%rd3], %r7;", ""
        )
        self.write("k.ptx", module(callee, entry("    .loc 1 30 5\n    call.uni f, ();\n")))
        self.assertIn([("k.cu", 4), ("k.cu", 30)], chains(self.findings("k.ptx", status=1)[0]))

    def test_fix_goes_where_the_two_sides_part(self):
        for write, read, where in [
            (4, [5, (2, 20)], "line 5 of k.cu"),
            ([4, (2, 10)], [5, (2, 20)], "line 5 of k.cu"),
            ([4, (2, 10)], [4, (2, 11)], "line 11"),
            ([4, (2, 10)], [4, (2, 11), (2, 20), (3, 300)], "line 11"),
        ]:
            with self.subTest(write=write, read=read):
                self.write("k.ptx", module(entry(race(write, read)), files=["k.cu", "h.cuh", TOOLKIT]))
                (finding,) = self.findings("k.ptx", "--block=256", status=1)
                self.assertEqual(finding["help"], f"add __syncthreads() before {where}")

    def test_very_long_chain_keeps_both_ends(self):
        self.write("k.ptx", module(entry(fault(list(range(1000, 1500)), 5))))
        chain = max(chains(self.findings("k.ptx", status=1)[0]), key=len)
        self.assertEqual((len(chain), chain[0], chain[-1]), (64, ("k.cu", 1499), ("k.cu", 1000)))

    def test_without_lines_there_is_only_the_ptx(self):
        (finding,) = self.findings(self.write("k.ptx", FAULTY_WITHOUT_LINES), status=1)
        self.assertEqual((finding["source"], finding["frames"]), (None, []))
        self.assertIn("setp.eq.u32 %p1", FAULTY_WITHOUT_LINES.splitlines()[finding["ptx"]["line"] - 1])


class FindingSources(CommandTest):
    def assert_found_at(self, path, *words):
        text = self.ptxlint(*words, status=1).stdout
        self.assertTrue(text.startswith(f"{path}:"), text)
        self.assertIn("    4 |     int mask = greater(t, sum), flag = t == sum;\n", text)

    def test_beside_the_ptx(self):
        self.write("d/k.cu", FAULTY_SOURCE)
        self.assert_found_at("d/k.cu", self.write("d/k.ptx", FAULTY))
        source = self.findings("d/k.ptx", status=1)[0]["source"]
        self.assertEqual((source["file"], source["path"]), ("k.cu", "d/k.cu"))

    def test_absolute_path_is_shown_from_the_working_folder(self):
        self.write("src/k.cu", FAULTY_SOURCE)
        self.assert_found_at("src/k.cu", self.write("k.ptx", FAULTY.replace("k.cu", f"{self.folder}/src/../src/k.cu")))

    def test_moved(self):
        self.write("now/src/k.cu", FAULTY_SOURCE)
        self.write("now/k.cu", "another file of that name")
        self.write("k.ptx", FAULTY.replace("k.cu", "/builder/old/src/k.cu"))
        self.assert_found_at("now/src/k.cu", "k.ptx", "--source-root=now")
        self.assert_found_at("now/src/k.cu", "k.ptx", "--path-map=/builder=wrong", "--path-map=/builder/old/=now")
        source = self.findings("k.ptx", "--path-map=/builder/ol=now", status=1)[0]["source"]
        self.assertEqual(source["file"], "/builder/old/src/k.cu")

    def test_source_that_is_short_or_no_file_has_no_excerpt(self):
        self.write("k.cu", "one line")
        for name in ["k.cu", "/dev/zero", "."]:
            text = self.ptxlint(self.write("k.ptx", FAULTY.replace("k.cu", name)), status=1).stdout
            self.assertEqual((" ^\n" in text, "  ptx | k.ptx:" in text), (False, True))


class Folding(CommandTest):
    def test_unrolled_copies(self):
        self.assertEqual(self.rules(self.write("k.ptx", module(entry(3 * fault()))), status=1), ["mask-compare"])

    def test_instances_and_architectures(self):
        text = module(*(entry(fault(), f"_Z1kILi{n}EEvPi") for n in (3, 1, 2)))
        self.write("a.ptx", text)
        self.write("b.ptx", text.replace("sm_90", "sm_80"))
        (finding,) = self.findings("a.ptx", "b.ptx", status=1)
        self.assertEqual([finding["kernel"], *finding["also_in"]], [f"_Z1kILi{n}EEvPi" for n in (1, 2, 3)])

    def test_fault_within_a_helper_is_one_for_all_its_callers(self):
        body = fault([30, 4], [30, 5]) + fault([31, 4], [31, 5])
        self.assertEqual(len(self.findings(self.write("k.ptx", module(entry(body))), status=1)), 1)

    def test_two_faults_through_one_accessor_stay_two(self):
        body = fault([30, 4], [31, 5]) + fault([40, 4], [41, 5])
        self.assertEqual(len(self.findings(self.write("k.ptx", module(entry(body))), status=1)), 2)

    def test_other_lines_stay_apart_and_come_in_order(self):
        findings = self.findings(self.write("k.ptx", module(entry(fault(8, 9) + fault(4, 5)))), status=1)
        self.assertEqual([lines_of(finding) & {4, 5, 8, 9} for finding in findings], [{4, 5}, {8, 9}])

    def test_nothing_is_folded_without_lines(self):
        self.write("k.ptx", module(*(entry(fault(None, None), name, None) for name in "ab"), files=()))
        found = [(finding["kernel"], finding["also_in"]) for finding in self.findings("k.ptx", status=1)]
        self.assertEqual(found, [("a", []), ("b", [])])


class Quoting(CommandTest):
    def test_only_a_kernels_source_is_quoted(self):
        secret = "".join(f"KEY{number} = decode('hunter2');\n" for number in range(9))
        (self.folder / "link.cu").symlink_to("keys.env")
        for name in ["keys.env", "id_rsa", "settings.py", "link.cu"]:
            self.write(name, secret)
            self.write("k.ptx", module(entry(fault()), files=[self.folder / name]))
            for format in ["text", "short", "json", "sarif", "github", "html"]:
                self.assertNotIn("hunter2", self.ptxlint("k.ptx", f"--format={format}", status=1).stdout)
        for name, text in [("k.inl", secret), ("k.py", secret + "import triton"), ("Core", secret + "__device__")]:
            self.write("k.ptx", module(entry(fault()), files=[self.write(name, text)]))
            self.assertIn("hunter2", self.ptxlint("k.ptx", status=1).stdout)

    def test_link_is_not_quoted_as_ptx(self):
        (self.folder / "k.ptx").symlink_to(self.write("keys.env", "TOKEN=hunter2\n"))
        done = self.ptxlint(".", status=2)
        self.assertNotIn("hunter2", done.stdout + done.stderr)
        self.write("keys.env", module(entry(fault())))
        self.ptxlint(".", status=1)
