/* The questions that several rules ask: walks, uses, locations, conditions and the outcomes of a swap. */
#include "analysis/facts/conditions.h"
#include "analysis/facts/uses.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_loops.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"

static struct lint lint_of(const struct facts *facts)
{
    return (struct lint){.arena = &test_arena, .kernel = facts->kernel, .facts = facts};
}

TEST(a_walk_visits_each_item_once_and_says_when_it_gave_up)
{
    struct walk walk;
    walk_start(&walk, 0);
    uint32_t next = 0;
    walk_each (item, &walk) {
        ck_assert_uint_eq(item, next++);
        ck_assert(!walk_add(&walk, item / 2) && !walk.truncated);
        walk_add(&walk, item + 1);
    }
    ck_assert_uint_eq(next, MAX_WALK);
    ck_assert(walk.truncated);
}

static const struct {
    const char *use;
    use_set fate;
} fates[] = {
    {"add.u32 %r3, %r2, 1;", 0},
    {"setp.eq.u32 %p0, %r2, 0; @%p0 ret; membar.cta;", USE_DECIDES},
    {"ld.shared.u32 %r3, [%r2]; st.global.u32 [g], %r3;", USE_ADDRESSES},
    {"shfl.sync.idx.b32 %r3, %r2, 0, 31, -1; st.global.u32 [g], %r3;", USE_LEAVES},
    {"mov.u32 %r3, 0; AGAIN: st.shared.u32 [s], %r3; mov.u32 %r3, %r2; bra AGAIN;", USE_ESCAPES},
};

TEST_EACH(a_value_shares_the_fate_of_what_is_made_from_it, COUNT_OF(fates))
{
    struct facts facts = facts_of(arena_printf(&test_arena, "ld.global.u32 %%r2, [%%rd0]; %s", fates[row].use));
    struct lint lint = lint_of(&facts);
    ck_assert_uint_eq(op_fate(uses_of(lint.facts), nth_op(facts.kernel, OP_LD, 0)), fates[row].fate);
}

TEST(a_pointer_fetched_twice_names_one_location)
{
    struct facts facts = facts_of("ld.u64 %rd2, [%rd0]; ld.u64 %rd3, [%rd0]; ld.u64 %rd4, [%rd0+8];"
                                  "st.u32 [%rd2+4], 1; st.u32 [%rd3+4], 1; st.u32 [%rd3], 1; st.u32 [%rd4+4], 1;");
    struct lint lint = lint_of(&facts);
    const struct access *stores = &facts.accesses.items[3];
    ck_assert_ptr_eq(location_of(lint.facts, &stores[0]), location_of(lint.facts, &stores[1]));
    ck_assert_uint_eq(location_of(lint.facts, &stores[0])->accesses.count, 2);
}

#define TESTS "setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r1, 0;"

/* Whether %p0 and %p1 are both known to hold at HERE. */
static const struct {
    const char *body;
    bool known;
} paths[] = {
    {"@!%p0 ret; @!%p1 ret;", true},
    {"and.pred %p2, %p0, %p1; @!%p2 ret;", true},
    {"or.pred %p2, !%p0, !%p1; @%p2 ret;", true},
    {"mov.pred %p2, 0; @!%p0 bra JOIN; mov.pred %p2, %p1; JOIN: @!%p2 ret;", true},
    {"or.pred %p2, %p0, %p1; @!%p2 ret;", false},
    {"@%p0 bra HERE; @!%p1 ret;", false},
};

TEST_EACH(conditions_come_from_the_branches_that_every_path_takes, COUNT_OF(paths))
{
    const struct kernel *kernel =
        build_kernel("", arena_printf(&test_arena, "%s%s HERE: %s", TESTS, paths[row].body, PROBE("%p0") PROBE("%p1")));
    struct conditions known = conditions_at(kernel, nth_op(kernel, OP_PREFETCH, 0)->block, TRUE_VALUE);
    for (uint32_t i = 0; i < 2; i++) {
        ck_assert(conditions_deny(kernel, &known, (struct condition){probed(kernel, i), false}) == paths[row].known);
        ck_assert(!conditions_deny(kernel, &known, (struct condition){probed(kernel, i), true}));
    }
}

#define ATTEMPT "ld.u32 %r2, [%rd0]; add.u32 %r3, %r2, 1; atom.cas.b32 %r4, [%rd0], %r2, %r3;"

static const struct {
    const char *body;
    bool retries;
} loops[] = {
    {"AGAIN:" ATTEMPT "setp.ne.u32 %p2, %r4, %r2; @%p2 bra AGAIN;", true},
    {"AGAIN:" ATTEMPT "xor.b32 %r5, %r4, %r2; setp.eq.u32 %p2, %r5, 0; @%p2 ret; @%p0 bra AGAIN;", true},
    {"mov.u32 %r2, 0; mov.u32 %r4, 1; AGAIN: setp.eq.u32 %p2, %r4, %r2; @%p2 ret;" ATTEMPT "bra AGAIN;", true},
    {"mov.u32 %r5, 0; AGAIN: setp.ne.u32 %p3, %r5, 0; @%p3 ret;" ATTEMPT
     "setp.ne.u32 %p2, %r4, %r2; @%p2 bra AGAIN; mov.u32 %r5, 1; bra AGAIN;",
     true},
    {"AGAIN:" ATTEMPT "setp.eq.u32 %p2, %r4, %r2; @%p2 bra AGAIN;", false},
    {"AGAIN:" ATTEMPT "setp.eq.u32 %p2, %r4, %r2; @%p2 membar.cta; @%p0 bra AGAIN;", false},
    {ATTEMPT "setp.eq.u32 %p2, %r4, %r2; @%p2 membar.cta;", false},
};

TEST_EACH(a_retry_loop_repeats_on_failure_alone, COUNT_OF(loops))
{
    struct facts facts = facts_of(arena_printf(&test_arena, "%s%s", TESTS, loops[row].body));
    struct lint lint = lint_of(&facts);
    ck_assert_uint_eq(swaps_of(&lint)->all.count, 1);
    const struct swap *swap = swaps_of(&lint)->all.items;
    ck_assert(swap->modifies && swap->bits_test && !swap->float_test && !swap->desired_test);
    ck_assert((swap->retry != NULL) == loops[row].retries);
}

TEST(a_lock_is_no_update)
{
    struct facts facts = facts_of("AGAIN: atom.cas.b32 %r4, [%rd0], 0, 1; setp.ne.u32 %p2, %r4, 0; @%p2 bra AGAIN;");
    struct lint lint = lint_of(&facts);
    ck_assert_uint_eq(swaps_of(&lint)->all.count, 0);
}
