/* A retry loop that tries again with a value from before the failure. */
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_loops.h"

/* A loop that expects some other value than the one it read, such as the next, is waiting for that value. */
static bool expected_is_stale(const struct kernel *kernel, const struct swap *swap)
{
    if (swap->desired == swap->expected || swap->behind_expected.partial)
        return false;
    vec_each (read, &swap->behind_expected)
        if ((*read)->kind != ACCESS_READ && !access_is_cas(*read))
            return false;
    struct walk walk;
    walk_start(&walk, swap->expected);
    walk_each (id, &walk) {
        enum value_kind kind = kernel_value(kernel, id)->kind;
        struct ids parts = packed_halves(kernel, id).count ? packed_halves(kernel, id) : copied_values(kernel, id);
        bool is_as_read = kind == VALUE_RESULT || kind == VALUE_AND || kind == VALUE_OR;
        if (!parts.count && (changes_in(kernel, id, swap->retry) || !is_as_read))
            return false;
        walk_add_all(&walk, parts);
    }
    return !reads_within(&swap->behind_expected, swap->retry);
}

static void report(struct lint *lint, const struct swap *swap, const struct reads *stale, const char *message,
                   const char *help)
{
    struct diagnostic *diagnostic = lint_report(lint, swap->access->op->site, "%s", message);
    lint_relate(lint, diagnostic, stale->items[0]->op->site, ROLE_ORIGIN, "it comes from this read, before the loop");
    diagnostic->help = help;
}

static void check(struct lint *lint)
{
    const struct loop *reported = NULL;
    vec_each (swap, &swaps_of(lint)->all) {
        if (!swap->retry || swap->retry == reported || changes_in(lint->kernel, swap->access->address, swap->retry))
            continue;
        if (expected_is_stale(lint->kernel, swap))
            report(lint, swap, &swap->behind_expected,
                   "the retry loop never refreshes its expected value, so after one failure it can spin for ever",
                   "expect the value that the failed compare-and-swap returned");
        else if (desired_is_stale(lint, swap))
            report(lint, swap, &swap->behind_desired,
                   "the retry loop does not recompute its new value, so a retry overwrites another thread's update",
                   "compute the new value inside the loop, from the expected value");
        else
            continue;
        reported = swap->retry;
    }
}

const struct rule rule_cas_stale_expected = {
    .id = "cas-stale-expected",
    .group = RULES_ATOMICS,
    .level = LEVEL_ERROR,
    .summary = "A retry loop never refreshes its expected value, or does not recompute the new value from it.",
    .why = "A compare-and-swap fails because another thread changed the location. With the same expected value, every "
           "retry fails too. With a fresh expected value but the same new one, the retry succeeds and discards the "
           "other thread's update.",
    .silent_on = "Spin locks and slot claims on constants; probing that moves the address; a new value that never "
                 "depended on the old.",
    .bad = "unsigned seen = *hash;\n"
           "while (atomicCAS(hash, seen, seen * 31 + x) != seen) {}",
    .fixed = "unsigned seen, found = *hash;\n"
             "do {\n"
             "    seen = found;\n"
             "    found = atomicCAS(hash, seen, seen * 31 + x);\n"
             "} while (found != seen);",
    .check = check,
};
