/* SSA construction: guards, phis, inlined calls and promoted slots. */
#include "analysis/ir/limits.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"
#include "tests/unit/modules.h"
#include "tests/unit/random.h"

#define N_IS_ZERO "setp.eq.u32 %p0, %r0, 0;"

static const struct value *probed_value(const struct kernel *kernel, uint32_t index)
{
    return kernel_value(kernel, probed(kernel, index));
}

/* What the first probe holds when the parameter `n` has the given value. */
static uint64_t result_for(const struct kernel *kernel, uint64_t n)
{
    ck_assert_uint_eq(probed_value(kernel, 0)->anchor, NO_VALUE);
    return evaluate_value(&kernel->values, probed(kernel, 0), (uint64_t[]){0x1000, 0x2000, n});
}

TEST(a_guarded_write_is_a_select)
{
    const struct kernel *kernel = build_kernel("", N_IS_ZERO "mov.u32 %r2, 5; @!%p0 mov.u32 %r2, 6;" PROBE("%r2"));
    ck_assert_uint_eq(result_for(kernel, 0), 5);
    ck_assert_uint_eq(result_for(kernel, 1), 6);
}

TEST(complementary_writes_leave_nothing_undefined)
{
    const struct kernel *kernel = build_kernel("", N_IS_ZERO "@%p0 mov.u32 %r2, 5; @!%p0 mov.u32 %r2, 6;"
                                                             "selp.u32 %r3, 5, 6, %p0;" PROBE("%r2") PROBE("%r3"));
    ck_assert_uint_eq(probed(kernel, 0), probed(kernel, 1));
}

TEST(a_guarded_load_keeps_its_guard_and_the_old_value)
{
    const struct kernel *kernel = build_kernel("", N_IS_ZERO "@%p0 ld.global.u32 %r1, [g];" PROBE("%r1"));
    const struct op *load = nth_op(kernel, OP_LD, 0);
    const struct value *merged = probed_value(kernel, 0);
    ck_assert_int_eq(merged->kind, VALUE_SELECT);
    ck_assert_uint_eq(merged->args[0], load->guard);
    ck_assert_uint_eq(merged->args[1], load->results.first);
    ck_assert_int_eq(kernel_value(kernel, merged->args[2])->kind, VALUE_SPECIAL);
}

TEST(an_unwritten_register_is_undefined)
{
    const struct kernel *kernel = build_kernel("", PROBE("%r9"));
    ck_assert_int_eq(probed_value(kernel, 0)->kind, VALUE_UNDEFINED);
    ck_assert_str_eq(kernel_register(kernel, probed_value(kernel, 0)->variable)->name, "%r9");
}

TEST(in_a_listing_it_comes_from_outside)
{
    const struct module *module = parse_valid(PROBE("%r9"));
    const struct kernel *kernel = kernel_build(&test_arena, module, module->functions.items[0], NULL);
    ck_assert_int_eq(probed_value(kernel, 0)->kind, VALUE_EXTERNAL);
}

TEST(arms_that_compute_the_same_need_no_phi)
{
    const struct kernel *kernel = build_kernel("", N_IS_ZERO "@%p0 bra ELSE; add.u32 %r2, %r0, 1; bra JOIN;"
                                                             "ELSE: sub.u32 %r2, %r0, -1; JOIN:" PROBE("%r2"));
    ck_assert_uint_eq(result_for(kernel, 7), 8);
}

TEST(two_loads_or_two_readings_of_the_clock_are_two_values)
{
    const struct kernel *kernel = build_kernel(
        "", "ld.global.u32 %r2, [g]; ld.global.u32 %r3, [g]; mov.u32 %r4, %clock; mov.u32 %r5, %clock;" PROBE("%r2")
                PROBE("%r3") PROBE("%r4") PROBE("%r5"));
    ck_assert_uint_ne(probed(kernel, 0), probed(kernel, 1));
    ck_assert_uint_ne(probed(kernel, 2), probed(kernel, 3));
}

/* A random program of blocks that each update one of a few variables, in registers or on the stack, and branch. */
enum { BLOCKS = 10, VARIABLES = 4, MAX_STEPS = 60 };

struct step {
    uint32_t to, a, b, addend, tested, target;
    bool guarded;
};

static const char *spell_step(struct step step, uint32_t index, bool on_stack)
{
    const char *text = arena_printf(&test_arena, "B%u:", index);
    for (uint32_t i = 0; on_stack && i < VARIABLES; i++)
        text = arena_printf(&test_arena, "%s ld.local.u32 %%r%u, [stack+%u];", text, 4 + i, 4 * i);
    const char *guard = step.guarded ? "@%p0" : "";
    text = arena_printf(&test_arena,
                        "%s and.b32 %%r2, %%r%u, 2; setp.eq.u32 %%p0, %%r2, 0; mad.lo.u32 %%r3, %%r%u, %u, %%r%u;",
                        text, 4 + step.tested, 4 + step.a, step.addend, 4 + step.b);
    text = on_stack ? arena_printf(&test_arena, "%s %s st.local.u32 [stack+%u], %%r3;", text, guard, 4 * step.to)
                    : arena_printf(&test_arena, "%s %s mov.u32 %%r%u, %%r3;", text, guard, 4 + step.to);
    return arena_printf(&test_arena, "%s prefetch.L1 [%%r3]; @%%p0 bra B%u;\n", text, step.target);
}

static void compute_operations(const struct kernel *kernel, uint64_t *numbers)
{
    for (value_id id = 1; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        if (value->kind == VALUE_CONSTANT)
            numbers[id] = value->number;
        else if (value_is_operation(value))
            numbers[id] = bit_mask(value->bits) & arith(value->kind, kernel_value(kernel, value->args[0])->bits, 0,
                                                        numbers[value->args[0]], numbers[value->args[1]],
                                                        numbers[value->args[2]]);
    }
}

/* Runs the SSA form up to the next probe, and returns its value. */
static uint64_t run_to_probe(const struct kernel *kernel, block_id *block, uint64_t *numbers)
{
    do {
        struct ids successors = kernel->cfg.successors[*block];
        ck_assert_uint_gt(successors.count, 0);
        block_id next = successors.items[numbers[kernel->blocks[*block].selector]];
        uint32_t way = 0;
        while (kernel->cfg.predecessors[next].items[way] != *block)
            way++;
        const uint64_t *before = arena_copy(&test_arena, numbers, kernel->values.count, sizeof *numbers);
        struct range phis = kernel->blocks[next].phis;
        for (value_id phi = phis.first; phi < phis.first + phis.count; phi++)
            numbers[phi] = before[value_inputs(&kernel->values, phi).items[way]];
        compute_operations(kernel, numbers);
        *block = next;
    } while (!kernel->blocks[*block].ops.count);
    return numbers[op_operand(&kernel->ops.items[kernel->blocks[*block].ops.first], 0)];
}

TEST_EACH(ssa_runs_as_the_program_does, 80)
{
    struct random random = random_seeded(row);
    bool on_stack = row % 2;
    uint32_t variables[VARIABLES] = {1, 2, 3, 4};
    const char *body = on_stack ? "st.local.v4.u32 [stack], {1, 2, 3, 4};"
                                : "mov.u32 %r4, 1; mov.u32 %r5, 2; mov.u32 %r6, 3; mov.u32 %r7, 4;";
    struct step steps[BLOCKS];
    for (uint32_t i = 0; i < BLOCKS; i++) {
        uint64_t bits = random_bits(&random);
        steps[i] = (struct step){bits & 3,      bits >> 2 & 3, bits >> 4 & 3,
                                 bits >> 6 & 7, bits >> 9 & 3, random_below(&random, BLOCKS),
                                 bits >> 11 & 1};
        body = arena_printf(&test_arena, "%s%s", body, spell_step(steps[i], i, on_stack));
    }
    const struct kernel *kernel = build_kernel("", body);
    ck_assert_uint_eq(count_ops(kernel, OP_LD), 0);

    uint64_t *numbers = arena_array(&test_arena, uint64_t, kernel->values.count);
    block_id block = 0;
    for (uint32_t at = 0, taken = 0; at < BLOCKS && taken < MAX_STEPS; taken++) {
        struct step step = steps[at];
        bool holds = !(variables[step.tested] & 2);
        uint32_t computed = variables[step.a] * step.addend + variables[step.b];
        ck_assert_uint_eq(run_to_probe(kernel, &block, numbers), computed);
        if (holds || !step.guarded)
            variables[step.to] = computed;
        at = holds ? step.target : at + 1;
    }
}

#define TRIPLE_IN_MEMORY                                                                                               \
    ".func (.param .b32 out) triple(.param .b32 in) { .reg .b32 %x;"                                                   \
    "ld.param.u32 %x, [in]; mul.lo.u32 %x, %x, 3; st.param.b32 [out], %x; ret; }"
#define TRIPLE_IN_REGISTERS ".func (.reg .b32 %out) triple(.reg .b32 %in) { mul.lo.u32 %out, %in, 3; ret; }"
#define CALL_IN_MEMORY(to, from)                                                                                       \
    "{ .param .b32 x, y; st.param.b32 [x], " from "; call (y), triple, (x); ld.param.b32 " to ", [y]; }"

static const struct {
    const char *callee, *body;
} calls[] = {
    {TRIPLE_IN_MEMORY, CALL_IN_MEMORY("%r2", "%r0") CALL_IN_MEMORY("%r3", "%r2")},
    {TRIPLE_IN_REGISTERS, "call (%r2), triple, (%r0); call (%r3), triple, (%r2);"},
    {TRIPLE_IN_MEMORY, "call (%r2), triple, (%r0); call (%r3), triple, (%r2);"},
    {TRIPLE_IN_REGISTERS, CALL_IN_MEMORY("%r2", "%r0") CALL_IN_MEMORY("%r3", "%r2")},
    {TRIPLE_IN_REGISTERS,
     "call (%r2), triple, (15); add.u32 %r4, %r0, -5; call (%r3), triple, (%r4); add.u32 %r3, %r3, %r2;"},
};

TEST_EACH(each_call_has_its_own_arguments_and_result, COUNT_OF(calls))
{
    const struct kernel *kernel =
        build_kernel(calls[row].callee, arena_printf(&test_arena, "%s%s", calls[row].body, PROBE("%r3")));
    ck_assert_uint_eq(kernel->frames.count, 3);
    ck_assert_uint_eq(kernel->ops.count, 1);
    ck_assert_uint_eq(result_for(kernel, 5), 45);
}

TEST(a_guarded_call_may_leave_its_result_alone)
{
    const struct kernel *kernel =
        build_kernel(TRIPLE_IN_REGISTERS, N_IS_ZERO "mov.u32 %r2, 1; @%p0 call (%r2), triple, (7);" PROBE("%r2"));
    struct ids inputs = value_inputs(&kernel->values, probed(kernel, 0));
    ck_assert_int_eq(probed_value(kernel, 0)->kind, VALUE_PHI);
    ck_assert_uint_eq(inputs.count, 2);
    ck_assert(value_is_constant(&kernel->values, inputs.items[0], 1));
    ck_assert(value_is_constant(&kernel->values, inputs.items[1], 21));
}

TEST(an_inlined_op_knows_its_callers)
{
    const struct kernel *kernel =
        build_kernel(".func inner() { bar.sync 0; } .func outer() { call inner; }", "call outer;");
    const struct site *site = nth_op(kernel, OP_BARRIER_SYNC, 0)->site;
    ck_assert_str_eq(site->caller->insn->operands[0].call->callee->name, "inner");
    ck_assert_str_eq(site->caller->caller->insn->operands[0].call->callee->name, "outer");
    ck_assert_ptr_null(site->caller->caller->caller);
}

TEST(recursion_is_inlined_once_and_then_unknown)
{
    const struct kernel *kernel =
        build_kernel(".func odd(); .func even() { bar.sync 0; call odd; } .func odd() { call even; }", "call even;");
    ck_assert_uint_eq(count_ops(kernel, OP_BARRIER_SYNC), 1);
    ck_assert_uint_eq(count_ops(kernel, OP_CALL), 1);
    ck_assert_int_eq(nth_op(kernel, OP_CALL, 0)->effect, EFFECT_UNKNOWN);
}

TEST(calls_that_double_at_each_level_stop_at_the_budget)
{
    enum { LEVELS = 40 };
    const char *text = ".func f0() { ret; }";
    for (unsigned i = 1; i <= LEVELS; i++)
        text = arena_printf(&test_arena, "%s .func f%u() { call f%u; call f%u; }", text, i, i - 1, i - 1);
    const struct kernel *kernel = build_kernel(text, "call f40;");
    ck_assert_uint_le(kernel->sites.count + kernel->cfg.count, MAX_INLINED_INSTRUCTIONS);
    ck_assert_uint_gt(count_ops(kernel, OP_CALL), 0);
}

TEST(an_exit_in_a_callee_leaves_the_kernel_and_a_failed_assertion_traps)
{
    ck_assert_uint_eq(build_kernel(".func leave() { exit; }", "call leave; bar.sync 0;")->ops.count, 0);
    const struct kernel *kernel = build_kernel(".extern .func __assertfail();", PROBE("%r0") "call __assertfail;");
    ck_assert(kernel->blocks[nth_op(kernel, OP_PREFETCH, 0)->block].doomed);
}

#define FRAME "mov.u64 %rd2, stack; cvta.local.u64 %rd3, %rd2;"

/* With n = 0x84838281, each leaves `result` in %r2. */
static const struct {
    const char *body;
    uint64_t result;
} promoted[] = {
    {FRAME "st.u32 [%rd3+4], %r0; ld.u32 %r2, [%rd3+4];", 0x84838281},
    {FRAME "add.u64 %rd4, %rd3, 8; st.u32 [%rd4+4], %r0; ld.local.u32 %r2, [stack+12];", 0x84838281},
    {FRAME
     "add.u64 %rd4, %rd3, 16; st.u64 [%rd3], %rd4; ld.u64 %rd5, [%rd3]; st.u32 [%rd5], %r0; ld.u32 %r2, [%rd3+16];",
     0x84838281},
    {"st.local.u32 [stack], %r0; ld.local.u8 %r2, [stack+1];", 0x82},
    {"st.local.u32 [stack], %r0; ld.local.s16 %r2, [stack+2];", 0xffff8483},
    {"st.local.u32 [stack], %r0; st.local.u8 [stack+2], 7; ld.local.u32 %r2, [stack];", 0x84078281},
    {"st.local.v2.u16 [stack], {1, 2}; ld.local.u32 %r2, [stack];", 0x20001},
    {"st.local.u64 [stack], 0x500000006; ld.local.v2.u32 {%r3, %r2}, [stack];", 5},
    {N_IS_ZERO "st.local.u32 [stack], 1; @%p0 st.local.u32 [stack], 2; ld.local.u32 %r2, [stack];", 1},
    {"ld.param.u8 %r2, [n+3];", 0x84},
    {FRAME ".param .b64 to; st.param.b64 [to], %rd3; call set, (to, %r0); ld.u32 %r2, [%rd3];", 0x84838281},
};

TEST_EACH(a_fixed_slot_becomes_a_value, COUNT_OF(promoted))
{
    const struct kernel *kernel = build_kernel(
        ".func set(.param .b64 to, .reg .b32 %x) { .reg .b64 %to; ld.param.b64 %to, [to]; st.u32 [%to], %x; }",
        arena_printf(&test_arena, "%s%s", promoted[row].body, PROBE("%r2")));
    ck_assert_uint_eq(kernel->ops.count, 1);
    ck_assert_uint_eq(result_for(kernel, 0x84838281), promoted[row].result);
}

/* Each may change the slot, in a way that promotion cannot follow. */
static const char *const escapes[] = {
    "cvt.u64.u32 %rd4, %r0; add.u64 %rd4, %rd3, %rd4; st.u32 [%rd4], 2;",
    "st.global.u64 [%rd0], %rd3; ld.global.u64 %rd4, [%rd1]; st.u32 [%rd4], 2;",
    "call unknown, (%rd3);",
    N_IS_ZERO "selp.b64 %rd4, %rd3, %rd0, %p0; st.u32 [%rd4], 2;",
    N_IS_ZERO "add.u64 %rd4, %rd3, 4; @%p0 mov.u64 %rd4, %rd3; st.u32 [%rd4], 2;",
    N_IS_ZERO "mov.u64 %rd4, %rd0; @%p0 mov.u64 %rd4, %rd3; st.u32 [%rd4], 2;",
    N_IS_ZERO "mov.u64 %rd4, %rd3; AGAIN: st.u32 [%rd4], 2; add.u64 %rd4, %rd4, 4; @%p0 bra AGAIN;",
    "st.u64 [%rd3+8], %rd3; ld.u32 %r3, [%rd3+8]; ld.u32 %r4, [%rd3+12]; mov.b64 %rd4, {%r3, %r4}; st.u32 [%rd4], 2;",
    "atom.add.u32 %r3, [%rd3], 1;",
};

TEST_EACH(a_slot_that_escapes_is_not_taken_to_keep_its_value, COUNT_OF(escapes))
{
    const struct kernel *kernel = build_kernel(".extern .func unknown(.reg .b64 %to);",
                                               arena_printf(&test_arena, "%s%s%s", FRAME "st.u32 [%rd3], 1;",
                                                            escapes[row], "ld.u32 %r2, [%rd3];" PROBE("%r2")));
    ck_assert_int_eq(probed_value(kernel, 0)->kind, VALUE_RESULT);
}

TEST(each_inlined_copy_has_its_own_stack_frame)
{
    const struct kernel *kernel = build_kernel(".func (.reg .b32 %old) swap(.reg .b32 %new) { .local .u32 x; "
                                               "ld.local.u32 %old, [x]; st.local.u32 [x], %new; }",
                                               "call (%r2), swap, (1); call (%r3), swap, (2);" PROBE("%r3"));
    ck_assert_int_eq(probed_value(kernel, 0)->kind, VALUE_UNDEFINED);
}
