"""--prove and --solver, and how proofs are reported."""

import shutil
import unittest

from harness import CLEAN, RACY, CommandTest, entry, module

USUAL = ["convergence", "shared-races"]
needs_z3 = unittest.skipUnless(shutil.which("z3"), "z3 is not installed")


def with_parameters(body):
    """The body finds two numbers in %r2 and %r3, and leaves the index of its store in %r4."""
    loads = "    ld.param.u32 %r2, [a];\n    ld.param.u32 %r3, [b];\n"
    store = "    mov.u32 %r5, s;\n    mad.lo.u32 %r5, %r4, 4, %r5;\n    st.shared.u32 [%r5], %r1;\n"
    return module(entry(loads + body + store)).replace(".u64 out)", ".u64 out, .param .u32 a, .param .u32 b)")


# s[(t + a) & 255] = t;
ROTATED = with_parameters("    add.u32 %r4, %r1, %r2;\n    and.b32 %r4, %r4, 255;\n")

# s[t * a] = t;
STRIDED = with_parameters("    mul.lo.u32 %r4, %r1, %r2;\n")

# s[a * (b + t) - a * b - a * t + t] = t;   which takes algebra, and not a search over bits.
DISTRIBUTED = with_parameters(
    "    add.u32 %r4, %r3, %r1;\n    mul.lo.u32 %r4, %r4, %r2;\n    mul.lo.u32 %r6, %r2, %r3;\n"
    "    sub.u32 %r4, %r4, %r6;\n    mul.lo.u32 %r6, %r2, %r1;\n    sub.u32 %r4, %r4, %r6;\n"
    "    add.u32 %r4, %r4, %r1;\n"
)


class ProofTest(CommandTest):
    def proved(self, text, *words, status=0):
        return self.report(self.write("k.ptx", text), "--block=256", *words, status=status)["kernels"][0]["proved"]


class Reporting(ProofTest):
    def test_cheap_proofs_need_no_option(self):
        self.assertEqual(self.proved(CLEAN), USUAL)

    def test_race_leaves_only_convergence_and_needs_no_note(self):
        self.assertEqual(self.proved(RACY, "--prove", status=1), ["convergence"])
        self.assertEqual(self.rules("k.ptx", "--block=256", "--prove", status=1), ["shared-race"])

    def test_prove_works_harder(self):
        self.assertEqual(self.proved(ROTATED), ["convergence"])
        self.assertEqual(self.proved(ROTATED, "--prove"), USUAL)

    def test_global_races_depend_on_the_grid(self):
        self.assertEqual(self.proved(CLEAN, "--prove=global-races", "--grid=1"), [*USUAL, "global-races"])
        self.assertEqual(self.proved(CLEAN, "--prove=global-races"), USUAL)

    def test_summary_counts_guessed_blocks_apart(self):
        self.write("guessed.ptx", CLEAN)
        self.write("known.ptx", CLEAN.replace("(.param .u64 out)", "(.param .u64 out) .reqntid 256"))
        self.assertIn("; 1 proved.", self.ptxlint("known.ptx", status=0).stdout)
        self.assertIn("; 1 proved for a guessed block.", self.ptxlint("guessed.ptx", status=0).stdout)
        both = self.ptxlint("known.ptx", "guessed.ptx", status=0).stdout
        self.assertIn("; 1 proved, and 1 more for a guessed block.", both)

    def test_note_is_only_given_on_request(self):
        self.assertEqual(self.rules(self.write("k.ptx", STRIDED), "--block=256", status=0), [])
        self.assertEqual(self.rules("k.ptx", "--block=256", "--prove", status=0), ["unproved"])

    def test_given_parameter_is_a_constant(self):
        self.assertEqual(self.proved(STRIDED, "--param=1=1"), USUAL)

    def test_suggested_promise_settles_it(self):
        (note,) = self.findings(self.write("k.ptx", STRIDED), "--block=256", "--prove", status=0)
        promise = note["help"].split("'")[1]
        self.assertEqual(self.proved(STRIDED, "--prove", f"--assume={promise}"), USUAL)

    def test_too_weak_a_promise_leaves_the_note(self):
        words = ["--block=256", "--prove", "--assume=p1>=8&&p1%8==0"]
        report = self.report(self.write("k.ptx", STRIDED), *words, "--fail-on=never", status=0)
        self.assertEqual(report["kernels"][0]["proved"], ["convergence"])
        self.assertTrue({"unproved", "shared-race"} & {finding["rule"] for finding in report["findings"]})

    def test_bad_list_is_refused(self):
        self.assertIn("shared-races", self.ptxlint("--prove=shared-race", "k.ptx", status=2).stderr)
        self.ptxlint("--prove=,", self.write("k.ptx", CLEAN), status=2)


class Gate(ProofTest):
    def test_needs_a_proof_for_a_known_block(self):
        self.ptxlint("--strict", "--prove", "--block=256", self.write("k.ptx", CLEAN), status=0)
        self.assertIn("guessed block", self.ptxlint("--strict", "--prove", "k.ptx", status=1).stderr)

    def test_refuses_what_is_only_tested(self):
        self.ptxlint("--strict", "--block=256", self.write("k.ptx", DISTRIBUTED), status=0)
        self.assertIn("not proved", self.ptxlint("--strict", "--prove", "--block=256", "k.ptx", status=1).stderr)


class Solver(ProofTest):
    def stand_in(self, answer):
        """Answers the two trial questions rightly, and any other as told."""
        script = 'case $(cat "$1") in *"#b0 #b1"*) echo unsat ;; *"#b1 #b1"*) echo sat ;; *) ' + answer + " ;; esac"
        self.write("solver", f"#!/bin/sh\n{script}\n")
        (self.folder / "solver").chmod(0o755)
        return "--solver=./solver"

    @needs_z3
    def test_z3_takes_what_is_left(self):
        (note,) = self.findings(self.write("k.ptx", DISTRIBUTED), "--block=256", "--prove", status=0)
        self.assertIn("--solver", note["help"])
        self.assertEqual(self.proved(DISTRIBUTED, "--prove", "--solver=z3"), USUAL)

    @unittest.skipUnless(shutil.which("cvc5"), "cvc5 is not installed")
    def test_cvc5_is_taken_too(self):
        self.assertEqual(self.proved(ROTATED, "--prove", "--solver=cvc5"), USUAL)

    def test_only_a_plain_unsat_is_believed(self):
        self.assertEqual(self.proved(DISTRIBUTED, "--prove", self.stand_in("echo unsat")), USUAL)
        for answer in ["echo unknown", "echo sat", "echo '(error)'; echo unsat", "echo unsat; exit 1", "true"]:
            self.assertEqual(self.proved(DISTRIBUTED, "--prove", self.stand_in(answer)), ["convergence"], answer)

    def test_solver_that_never_answers_is_ended(self):
        self.assertEqual(self.proved(DISTRIBUTED, "--prove", self.stand_in("exec sleep 600")), ["convergence"])

    def test_needs_prove_and_a_working_program(self):
        self.write("k.ptx", CLEAN)
        self.assertIn("only with --prove", self.ptxlint("--solver=z3", "k.ptx", status=2).stderr)
        self.assertIn("cannot find", self.ptxlint("--prove", "--solver=no-such-solver", "k.ptx", status=2).stderr)
        self.assertIn("does not answer", self.ptxlint("--prove", "--solver=true", "k.ptx", status=2).stderr)
