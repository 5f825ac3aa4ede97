"""What a finding advises, and how it names things."""

from harness import CommandTest, entry, lines_of, loc, module, race


def access(line, array, mask=None):
    """A store to the thread's own word, or with a `mask` a load of another's."""
    text = f"{loc(line)}xor.b32 %r4, %r1, {mask or 0}; mov.u32 %r2, {array}; mad.lo.u32 %r5, %r4, 4, %r2;\n"
    if mask is None:
        return text + "st.shared.u32 [%r5], %r1;\n"
    return text + "ld.shared.u32 %r6, [%r5]; add.u32 %r7, %r7, %r6;\n"


def branch(line, body):
    return f"{loc(line)}setp.ge.u32 %p1, %r1, 128; @%p1 bra PAST;\n{body}PAST:\n"


class Help(CommandTest):
    def helps(self, body, *words, **files):
        found = self.findings(self.write("k.ptx", module(entry(body), **files)), "--block=256", *words, status=1)
        return [finding["help"] for finding in found]

    def test_place_that_mends_the_race(self):
        self.assertEqual(self.helps(race()), ["add __syncthreads() before line 5"])
        self.assertEqual(self.helps(race(mask=1)), ["add __syncwarp() before line 5"])
        self.assertEqual(self.helps(race([10, 4], [11, 5])), ["add __syncthreads() before line 11"])

    def test_place_outside_the_branch(self):
        body = access(4, "s") + branch(5, access(6, "s", 64))
        self.assertEqual(self.helps(body), ["add __syncthreads() before line 5"])

    def test_no_line_is_named_where_none_will_do(self):
        for body in [race(4, 4), branch(3, access(4, "s") + access(5, "s", 64))]:
            self.assertRegex(*self.helps(body), r"^put __syncthreads\(\) between the two")

    def test_warp_barrier_that_mends_nothing_is_not_advised(self):
        """The lanes of the first warp race among themselves, and with the other warps too."""
        body = access(4, "s") + access(5, "s", 1) + access(5, "s", 64)
        self.assertEqual(set(self.helps(body)), {"add __syncthreads() before line 5"})


class OneBarrier(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.cu", "x();\n" * 9)

    def test_races_that_it_mends_are_one_finding(self):
        """No run shows both, as they are on the two sides of a test of the pointer."""
        arms = f"{access(7, 's', 64)}bra END;\nELSE:{access(8, 't', 64)}END:\n"
        either = f"{loc(6)}setp.lt.u64 %p1, %rd1, 9; @%p1 bra ELSE;\n{arms}"
        for rest in [access(7, "s", 64) + access(8, "t", 64), either]:
            self.write("k.ptx", module(entry(access(4, "s") + access(5, "t") + rest)))
            (finding,) = self.findings("k.ptx", "--block=256", status=1)
            self.assertLessEqual({4, 7}, lines_of(finding))

    def test_ignored_race_leaves_no_note(self):
        """Its unrolled copies are more than a run has room to list."""
        copies = [(4, None)] + [(5, 64)] * 600
        body = "".join(access(line, "s", mask) for line, mask in copies)
        self.write("k.cu", "x();\n" * 3 + "x(); // ptxlint: ignore[shared-race]\n" + "x();\n" * 5)
        self.write("k.ptx", module(entry(body + "bar.sync 0;\n" + access(7, "t"))))
        report = self.report("k.ptx", "--block=256", status=0)
        self.assertEqual((report["findings"], report["kernels"][0]["complete"]), ([], True))


class ParameterNames(CommandTest):
    def test_name_is_used_and_the_fingerprint_stays(self):
        body = f"{loc(3)}ld.global.u32 %r2, [%rd1]; add.u32 %r2, %r2, 1; st.global.u32 [%rd1], %r2;\n"
        self.write("k.ptx", module(entry(body)))
        found = []
        for parameter in ["int *total /* of all */", "int *"]:
            self.write("k.cu", f"__global__ void k({parameter})\n{{\n    ++*p;\n}}\n")
            found.append(self.findings("k.ptx", status=1)[0])
        named, numbered = found
        self.assertIn("behind 'total'", named["message"])
        self.assertIn("behind 'total'", named["witness"]["story"])
        self.assertIn("behind parameter 0", numbered["message"])
        self.assertEqual(named["fingerprint"], numbered["fingerprint"])
