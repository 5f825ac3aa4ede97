"""PTX that parses and that ptxas would refuse. Any verdict will do, but there must be one."""

import random
import re

from harness import HEADER, ROOT, CommandTest

OPCODES = re.findall(r'^OPCODE\(\w+, +"([^"]+)"', (ROOT / "grammar" / "opcodes.def").read_text(), re.M)
SPACES = "shared shared shared::cluster global local param shared.global global.shared".split()
TYPES = "b32 u32 s32 b32 u64 s64 pred s8 u16 b128 f32 f64 f16x2 s32.s8 u64.f32".split()
MODIFIERS = """sync aligned v2 v4 v8 x4 hi wide lo sat cc lt and add cas exch bfly idx any ballot popc parity noinc read
    volatile acquire release cta cluster sys l r wrap to m8n8 32x32b m64n8k16 multicast::cluster expect_tx
    mbarrier::complete_tx::bytes bulk_group 2d""".split()
OPERANDS = """%r0 %r0 %r1 %r1 %r2 %rd0 %rd1 %p0 %p1 [%r3] [%r3] [m] [m] [%rd1] [s+-4] [0] [out] [l] [%rd1,{%r1}] s f _
    0 1 -1 16 32 64 4096 0x80000000 0x8000000000000000 1.5 {%r0} {_,_} {%r0,%r1} {%r0,%r1,%r2,%r3} %r0|%p0 _|_ !%p1
    -%r1 %r1+4 %r1.b0 s[%r1] %tid %laneid %clock64""".split()


def kernel(name, statements):
    """Whatever the statements write decides an address or a guard, so every analysis has to follow them."""
    return f"""\
.entry {name}(.param .u64 out, .param .u32 n)
{{
    .reg .b32 %r<5>; .reg .b64 %rd<2>; .reg .pred %p<2>;
    .shared .align 16 .b32 s[64]; .shared .b64 m; .local .b32 l[4];
    mov.u32 %r1, %tid.x; ld.param.u32 %r2, [n]; ld.param.u64 %rd1, [out]; mad.lo.u32 %r3, %r1, 4, s;
    mov.u32 %r0, %r1; mov.u64 %rd0, 0; setp.lt.u32 %p0, %r1, 64; setp.eq.u32 %p1, %r1, 0;
    @%p1 mbarrier.init.shared.b64 [m], 1; st.shared.u32 [%r3], %r1; bar.sync 0;
    {statements}
    cvt.u32.u64 %r4, %rd0; add.u32 %r4, %r4, %r0; mad.lo.u32 %r4, %r4, 4, s;
    @%p0 st.shared.u32 [%r4], %r1; bar.sync 0; ld.shared.u32 %r0, [s]; st.global.u32 [%rd1], %r0;
}}
"""


def any_instruction(chance, opcode):
    words = [opcode, *chance.sample(MODIFIERS, chance.randrange(3))]
    words += [chance.choice(choices) for choices in (SPACES, TYPES) if chance.random() < 0.8]
    operands = chance.choices(OPERANDS, k=chance.randrange(7))
    if operands and chance.random() < 0.5:
        operands[0] = chance.choice(["%r0", "%rd0", "%p0"])
    return f"{chance.choice(['', '', '@%p1 '])}{'.'.join(words)} {', '.join(operands)};"


def every_opcode(seed):
    chance = random.Random(seed)
    opcodes = [opcode for opcode in OPCODES if opcode not in ("bra", "brx.idx", "call")]  # the parser checks these
    return [any_instruction(chance, opcode) for opcode in opcodes]


def module_of(bodies):
    return HEADER + ".func f { ret; }\n" + "".join(kernel(f"k{i}", body) for i, body in enumerate(bodies))


class Nonsense(CommandTest):
    def check(self, bodies, *words):
        self.write("k.ptx", module_of(bodies))
        report = self.report("k.ptx", "--enable=all", "--fail-on=never", *words, status=0)
        self.assertEqual(len(report["kernels"]), len(bodies))

    def test_every_opcode_with_any_modifiers_and_operands(self):
        for seed in range(4):
            with self.subTest(seed=seed):
                self.check(every_opcode(seed), "--block=33")

    def test_shared_variable_taken_for_a_local_one(self):
        self.check(["atom.local.s64 s[%r1], [m], [%rd1];"], "--block=32", "--cluster=2", "--grid=2")

    def test_overrun_at_the_largest_offset(self):
        self.check(["{ .param .b32 p; st.param.b32 [p+9223372036854775807], 1; }"])

    def test_racing_store_with_more_elements_than_its_vector(self):
        self.check(["st.shared.v4.u32 [s+240], {%r2, %r2, %r2, %r2, %r2};"], "--block=64")

    def test_access_whose_size_is_no_power_of_two(self):
        self.check(["mad.wide.u32 %rd0, %r1, 4, %rd1; st.global.u72 [%rd0], %r1; mov.u64 %rd0, 0;"], "--block=64")

    def test_ticket_that_adds_nothing(self):
        ticket = "atom.global.add.u32 %r2, [%rd1]; mad.wide.u32 %rd0, %r2, 4, %rd1; st.global.u32 [%rd0], %r1;"
        self.check([ticket], "--block=64", "--grid=2")
