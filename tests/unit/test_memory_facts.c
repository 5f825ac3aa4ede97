/* Provenance, accesses, linear forms and barrier intervals. */
#include "analysis/facts/linear.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"

#define OFFSET "mul.wide.u32 %rd2, %r1, 4;"
#define N_IS_ZERO "setp.eq.u32 %p0, %r0, 0;"

static const struct access *nth_access(const struct facts *facts, enum opcode opcode, uint32_t index)
{
    return op_access(facts, nth_op(facts->kernel, opcode, index));
}

static const char *root_name(const struct kernel *kernel, value_id root)
{
    const struct value *value = kernel_value(kernel, root);
    switch (value->kind) {
    case VALUE_ADDRESS: return root_variable(kernel, root)->name;
    case VALUE_PARAM: return value->param.index ? "second" : "first";
    case VALUE_RESULT: return "loaded";
    default: return "several";
    }
}

/* Each leaves a generic address in %rd4. */
static const struct {
    const char *body, *root;
    enum space space;
} pointers[] = {
    {OFFSET "add.u64 %rd4, %rd2, %rd1;", "second", SPACE_GLOBAL},
    {"cvta.to.global.u64 %rd3, %rd1; add.u64 %rd4, %rd0, %rd3;", "second", SPACE_GLOBAL},
    {OFFSET "cvta.shared.u64 %rd3, t; add.u64 %rd4, %rd3, %rd2;", "t", SPACE_SHARED},
    {"mov.u32 %r2, s; add.u32 %r2, %r2, %r1; cvt.u64.u32 %rd3, %r2; cvta.shared.u64 %rd4, %rd3;", "s", SPACE_SHARED},
    {"cvta.shared.u64 %rd3, s; add.u64 %rd3, %rd3, 127; and.b64 %rd4, %rd3, -128;", "s", SPACE_SHARED},
    {"cvta.shared.u64 %rd3, s; and.b64 %rd3, %rd3, 15; add.u64 %rd4, %rd0, %rd3;", "first", SPACE_GLOBAL},
    {"cvta.shared.u64 %rd2, s; cvta.shared.u64 %rd3, t; sub.u64 %rd3, %rd3, %rd2; add.u64 %rd4, %rd0, %rd3;", "first",
     SPACE_GLOBAL},
    {OFFSET "cvta.local.u64 %rd3, stack; add.u64 %rd4, %rd3, %rd2;", "stack", SPACE_LOCAL},
    {"cvta.global.u64 %rd4, g;", "g", SPACE_GLOBAL},
    {"ld.global.u64 %rd3, [%rd0]; add.u64 %rd4, %rd3, 8;", "loaded", SPACE_GLOBAL},
    {N_IS_ZERO "cvta.shared.u64 %rd4, t; AGAIN: add.u64 %rd4, %rd4, 4; @%p0 bra AGAIN;", "t", SPACE_SHARED},
    {N_IS_ZERO "cvta.shared.u64 %rd2, s; cvta.shared.u64 %rd3, t; selp.b64 %rd4, %rd2, %rd3, %p0;", "several",
     SPACE_SHARED},
    {N_IS_ZERO "cvta.shared.u64 %rd2, s; selp.b64 %rd4, %rd2, %rd0, %p0;", "several", SPACE_GENERIC},
    {N_IS_ZERO "mov.u64 %rd4, %rd0; mov.u64 %rd5, %rd1;"
               "AGAIN: mov.u64 %rd6, %rd4; mov.u64 %rd4, %rd5; mov.u64 %rd5, %rd6; @%p0 bra AGAIN;",
     "several", SPACE_GLOBAL},
};

TEST_EACH(an_address_knows_what_it_points_into, COUNT_OF(pointers))
{
    struct facts facts = facts_of(arena_printf(&test_arena, "%s st.u32 [%%rd4], 1;", pointers[row].body));
    const struct access *store = nth_access(&facts, OP_ST, 0);
    ck_assert_str_eq(root_name(facts.kernel, store->root), pointers[row].root);
    ck_assert_int_eq(store->space, pointers[row].space);
    ck_assert(store->is_generic);
}

static const struct {
    const char *instruction;
    enum access_kind kind;
    uint32_t size, data_count;
    enum order order;
    enum scope scope;
    enum queue queue;
} footprints[] = {
    {"ld.shared.u8 %r2, [s];", ACCESS_READ, 1, 0, ORDER_WEAK, SCOPE_NONE, QUEUE_NONE},
    {"ld.volatile.shared.v2.u32 {%r2, %r3}, [s];", ACCESS_READ, 8, 0, ORDER_VOLATILE, SCOPE_SYSTEM, QUEUE_NONE},
    {"st.shared.v4.u32 [s], {%r0, %r0, %r1, 0};", ACCESS_WRITE, 16, 4, ORDER_WEAK, SCOPE_NONE, QUEUE_NONE},
    {"st.release.cta.shared.u64 [s], %rd0;", ACCESS_WRITE, 8, 1, ORDER_RELEASE, SCOPE_BLOCK, QUEUE_NONE},
    {"atom.shared.cas.b32 %r2, [s], 0, 1;", ACCESS_ATOMIC, 4, 2, ORDER_RELAXED, SCOPE_GPU, QUEUE_NONE},
    {"red.sys.shared::cluster.add.noftz.f16x2 [s], %r0;", ACCESS_ATOMIC, 4, 1, ORDER_RELAXED, SCOPE_SYSTEM, QUEUE_NONE},
    {"cp.async.ca.shared.global [s], [%rd0], 8;", ACCESS_WRITE, 8, 0, ORDER_WEAK, SCOPE_NONE, QUEUE_CP_ASYNC},
    {"ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r2, %r3}, [s];", ACCESS_READ, 16, 0, ORDER_WEAK, SCOPE_NONE,
     QUEUE_NONE},
    {"cp.async.bulk.global.shared::cta.bulk_group [%rd0], [s], 64;", ACCESS_READ, 16, 0, ORDER_WEAK, SCOPE_NONE,
     QUEUE_BULK},
};

TEST_EACH(an_access_has_the_size_and_order_of_its_instruction, COUNT_OF(footprints))
{
    struct facts facts = facts_of(footprints[row].instruction);
    ck_assert_uint_eq(facts.accesses.count, 1);
    const struct access *access = facts.accesses.items;
    ck_assert_str_eq(root_name(facts.kernel, access->root), "s");
    ck_assert_int_eq(access->space, SPACE_SHARED);
    ck_assert_int_eq(access->kind, footprints[row].kind);
    ck_assert_uint_eq(access->size, footprints[row].size);
    ck_assert_uint_eq(access->data.count, footprints[row].data_count);
    ck_assert_int_eq(access->order, footprints[row].order);
    ck_assert_int_eq(access->scope, footprints[row].scope);
    ck_assert_int_eq(access->queue, footprints[row].queue);
}

TEST(a_bulk_load_lists_its_target_and_then_its_mbarrier)
{
    struct facts facts =
        facts_of("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [%rd0], 64, [t];");
    struct access_span span = accesses_of_op(&facts.accesses, 0);
    ck_assert_uint_eq(span.count, 2);
    ck_assert_int_eq(span.items[0].queue, QUEUE_MBARRIER);
    ck_assert(value_is_constant(&facts.kernel->values, span.items[0].extent, 64));
    ck_assert_int_eq(span.items[1].kind, ACCESS_MBARRIER);
    ck_assert_str_eq(root_name(facts.kernel, span.items[1].root), "t");
}

TEST(a_path_to_a_trap_has_no_accesses)
{
    ck_assert_uint_eq(facts_of(N_IS_ZERO "@%p0 ret; st.shared.u32 [s], 1; trap;").accesses.count, 0);
}

TEST(a_linear_form_gathers_terms_across_widths)
{
    const struct kernel *kernel = build_kernel(
        "", "mov.u32 %r2, %tid.y; mad.lo.u32 %r3, %r2, 33, %r1; sub.u32 %r3, %r3, %r2; add.u32 %r3, %r3, -2;"
            "mad.wide.s32 %rd2, %r3, 4, %rd0;" PROBE("%rd2"));
    struct linear form = linear_form(kernel, probed(kernel, 0));
    ck_assert_uint_eq(form.count, 3);
    ck_assert_int_eq(form.constant, -8);
    ck_assert_int_eq(special_factor(kernel, &form, SPECIAL_TID, 0), 4);
    ck_assert_int_eq(special_factor(kernel, &form, SPECIAL_TID, 1), 128);
    ck_assert_int_eq(special_factor(kernel, &form, SPECIAL_TID, 2), 0);
}

TEST(what_is_not_linear_is_one_term)
{
    const struct kernel *kernel =
        build_kernel("", "mul.lo.u32 %r2, %r0, %r1; xor.b32 %r3, %r1, 1; cvt.u8.u32 %r4, %r1;" PROBE("%r2") PROBE("%r3")
                             PROBE("%r4"));
    for (uint32_t i = 0; i < 3; i++) {
        struct linear form = linear_form(kernel, probed(kernel, i));
        ck_assert_uint_eq(form.count, 1);
        ck_assert_uint_eq(form.terms[0].value, probed(kernel, i));
    }
}

TEST(a_sum_of_too_many_terms_still_adds_up)
{
    const char *body = "mov.u32 %r2, 7;";
    for (unsigned i = 1; i <= 2 * MAX_TERMS; i++)
        body = arena_printf(&test_arena, "%s xor.b32 %%r3, %%r0, %u; mad.lo.u32 %%r2, %%r3, %u, %%r2;", body, i, i);
    const struct kernel *kernel = build_kernel("", arena_printf(&test_arena, "%s%s", body, PROBE("%r2")));
    const uint64_t parameters[] = {0, 0, 1000};
    struct linear form = linear_form(kernel, probed(kernel, 0));
    ck_assert_uint_le(form.count, MAX_TERMS);
    uint64_t sum = (uint64_t)form.constant;
    for (uint32_t i = 0; i < form.count; i++)
        sum += (uint64_t)form.terms[i].factor * evaluate_value(&kernel->values, form.terms[i].value, parameters);
    ck_assert_uint_eq(sum, evaluate_value(&kernel->values, probed(kernel, 0), parameters));
}

TEST(addresses_are_compared_however_they_are_spelt)
{
    struct facts facts = facts_of("mov.u32 %r2, s; mad.lo.u32 %r2, %r1, 4, %r2; ld.shared.u32 %r3, [%r2+4];"
                                  "add.u32 %r4, %r1, 1; cvta.shared.u64 %rd2, s; mad.wide.u32 %rd2, %r4, 4, %rd2;"
                                  "ld.u32 %r5, [%rd2]; ld.u32 %r6, [%rd2+-12]; ld.shared.u32 %r7, [s+4];");
    const struct access *loads = facts.accesses.items;
    int64_t difference;
    ck_assert(same_address(facts.kernel, &loads[0], &loads[1]));
    ck_assert(!same_address(facts.kernel, &loads[0], &loads[2]));
    ck_assert(constant_difference(facts.kernel, loads[0].address, loads[2].address, &difference));
    ck_assert_int_eq(difference, 12);
    ck_assert(!constant_difference(facts.kernel, loads[0].address, loads[3].address, &difference));
}

#define READ "ld.shared.u32 %r2, [s];"
#define WRITE "st.shared.u32 [s+4], 1;"
#define SYNC "bar.sync 0;"

static const struct {
    const char *body;
    bool meets;
} intervals[] = {
    {WRITE READ, true},
    {READ WRITE, true},
    {WRITE SYNC READ SYNC WRITE, false},
    {"st.shared.u32 [t], 1; st.global.u32 [%rd0], 1;" READ, false},
    {"AGAIN:" WRITE SYNC READ "@%p0 bra AGAIN;", true},
    {"AGAIN:" WRITE SYNC READ SYNC "@%p0 bra AGAIN;", false},
    {"@%p0 bra ELSE;" WRITE "ret; ELSE:" READ, true},
    {WRITE "@%p0 bra SKIP;" SYNC "SKIP:" READ, true},
    {WRITE "@%p0 bar.sync 0;" READ, true},
    {WRITE "bar.sync 1, 64;" READ, true},
    {WRITE "bar.arrive 1, 64; bar.warp.sync -1; membar.cta;" READ, true},
    {WRITE "bar.red.or.pred %p1, 0, %p0;" READ, false},
    {"cp.async.ca.shared.global [s], [%rd0], 4;" SYNC READ, true},
    {"st.shared.u32 [%r0], 1;" READ, true},
};

TEST_EACH(a_read_meets_the_writes_of_its_intervals, COUNT_OF(intervals))
{
    struct facts facts = facts_of(arena_printf(&test_arena, "%s%s", N_IS_ZERO, intervals[row].body));
    ck_assert(meets_write(facts.kernel, &facts.accesses, &facts.intervals, nth_access(&facts, OP_LD, 0)) ==
              intervals[row].meets);
}
