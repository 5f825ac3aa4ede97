/* A block barrier that orders no pair of accesses. */
#include "analysis/engine/search/redundancy.h"
#include "analysis/rules/check.h"

static void check(struct lint *lint)
{
    const bool *is_spare = find_spare_barriers(lint->evidence, lint->ledger);
    for (uint32_t op = 0; is_spare && op < lint->kernel->ops.count; op++)
        if (is_spare[op])
            lint_report(lint, lint->kernel->ops.items[op].site, "this barrier orders no pair of accesses")->help =
                "remove it, unless it is there for a launch or an input that was not tried";
}

const struct rule rule_redundant_barrier = {
    .id = "redundant-barrier",
    .group = RULES_PERFORMANCE,
    .level = LEVEL_OFF,
    .summary = "A block barrier orders no pair of accesses that would race without it.",
    .why =
        "Every warp stalls there until the slowest has come. Of two barriers that would each do, only one is reported.",
    .silent_on =
        "Kernels that were not checked in full, or that have a fault; barriers that give a result; kernels with shared "
        "indices from memory, with asynchronous operations, or that read back what they write to global memory.",
    .bad = "tile[t] = in[i];\n"
           "__syncthreads();\n"
           "out[i] = tile[t];",
    .fixed = "tile[t] = in[i];\n"
             "out[i] = tile[t];",
    .check = check,
};
