/* An access outside an array of declared size. */
#include "analysis/rules/witness.h"

#include <inttypes.h>

static void report_missing_block(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "access to %s in a block that the cluster does not have",
                    memory_name(lint, fault->root));
    add_witness(lint, diagnostic, conviction, "%s names a rank of %u or more",
                thread_name(lint, conviction, fault->thread), volume(conviction->trial->shape.cluster));
    diagnostic->help = "keep the rank below the size of the cluster";
}

static void check(struct lint *lint)
{
    convictions_each (conviction, lint, FAULT_OUT_OF_BOUNDS) {
        const struct fault *fault = &conviction->fault;
        if (is_reported(lint, fault))
            continue;
        bool writes = access_writes(fault->access);
        if (fault->offset >= 0 && fault->offset <= (int64_t)fault->room - fault->access->size &&
            lint->kernel->uses[OP_MAPA]) {
            report_missing_block(lint, conviction);
            continue;
        }
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "%s %s of %s", writes ? "write" : "read",
                        fault->offset < 0 ? "before the start" : "past the end", memory_name(lint, fault->root));
        add_witness(lint, diagnostic, conviction, "%s %s %u bytes at %s, and there are %" PRId64,
                    thread_name(lint, conviction, fault->thread), writes ? "writes" : "reads", fault->access->size,
                    byte_name(lint, fault), (int64_t)fault->room);
        diagnostic->help = "guard the index, or make the array large enough for it";
    }
}

const struct rule rule_out_of_bounds = {
    .id = "out-of-bounds",
    .group = RULES_MEMORY,
    .level = LEVEL_ERROR,
    .summary = "An access falls outside a shared, local, constant or global array of declared size.",
    .why = "It reads or overwrites whatever lies next to the array, and no trap says so while that is still within the "
           "block's memory.",
    .silent_on = "`extern` arrays of unknown size; guarded indices; an index that only a parameter or the data bounds.",
    .bad = "__shared__ int line[128];\n"
           "out[t] = line[t] + line[t + 1];",
    .fixed = "__shared__ int line[129];\n"
             "out[t] = line[t] + line[t + 1];",
    .check = check,
};
