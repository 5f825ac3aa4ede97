/* A conditional update that became a select and a store which every thread runs. */
#include "analysis/facts/merges.h"
#include "analysis/facts/selection.h"
#include "analysis/rules/races.h"

static struct diagnostic *report(struct lint *lint, const struct access *store)
{
    struct merge merge = find_merge(lint->facts, store);
    struct diagnostic *diagnostic =
        lint_report(lint, store->op->site, "threads that should not write put the old value back in %s",
                    memory_name(lint, store->root));
    lint_relate(lint, diagnostic, merge.choice, ROLE_BRANCH, "the new value or the old is chosen here");
    lint_relate(lint, diagnostic, merge.load->site, ROLE_ACCESS, "the old value is loaded here");
    diagnostic->help = "put the condition on the store itself";
    return diagnostic;
}

/* An atomic load and an atomic store are no data race, so no run shows one, but they undo an update all the same. */
static bool is_atomic_merge_by_all(const struct lint *lint, const struct access *store)
{
    const struct facts *facts = lint->facts;
    if (store->kind != ACCESS_WRITE || store->order == ORDER_WEAK || store->order == ORDER_VOLATILE ||
        (depends_on(facts, store->address) | op_dependences(&facts->dependences, store->op)) & IN_CTA)
        return false;
    struct merge merge = find_merge(facts, store);
    return merge.load && most_block_threads(facts, &lint->options->launch) != 1 &&
           varies_apart_from(facts, merge.condition, merge.load, UNIFORM_IN_BLOCK);
}

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_BY_MERGE);
    vec_each (race, &races) {
        const struct fault *fault = &(*race)->fault;
        add_witness(lint, report(lint, racing_write(fault)), *race,
                    "%s and %s both store to %s, so one can undo the other's update",
                    thread_name(lint, *race, fault->thread), thread_name(lint, *race, fault->other_thread),
                    byte_name(lint, fault));
    }
    for (uint32_t i = 0; i < lint->facts->accesses.count && !races.count; i++)
        if (is_atomic_merge_by_all(lint, &lint->facts->accesses.items[i]))
            report(lint, &lint->facts->accesses.items[i])->level = LEVEL_WARNING;
}

const struct rule rule_selp_store = {
    .id = "selp-store",
    .group = RULES_RACES,
    .level = LEVEL_ERROR,
    .summary = "Every thread stores a choice between a new value and the one that it loaded from that address.",
    .why = "The threads that should leave the word alone write its old value back, which can land on top of another "
           "thread's update. A merge by a branch, by adding a selected 0 or by multiplying by a selected 1 does the "
           "same. So do an atomic load and an atomic store, which get a warning.",
    .silent_on = "Threads that each own their address; a condition that all threads agree on; a store that only the "
                 "updating thread runs.",
    .bad = "*status = threadIdx.x == 0 ? code : *status;",
    .fixed = "if (threadIdx.x == 0)\n"
             "    *status = code;",
    .check = check,
};
