/* An access outside an array of declared size. */
#include "analysis/facts/ceilings.h"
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

static bool is_convicted(const struct lint *lint, const struct access *access)
{
    convictions_each (conviction, lint, FAULT_OUT_OF_BOUNDS)
        if (conviction->fault.root == access->root)
            return true;
    return false;
}

/* Data that overruns an array is the host's affair, unless the kernel sets out to stop it and is off by one. */
static void check_ceiling(struct lint *lint, const struct access *access)
{
    const struct variable *variable = access->root ? root_variable(lint->kernel, access->root) : NULL;
    if (!variable || !variable->size || access->footprint != FOOTPRINT_PLAIN || access->extent)
        return;
    struct ceiling ceiling = find_ceiling(lint->facts, access);
    if (!ceiling.stride || ceiling.offset < 0 || (uint64_t)ceiling.offset < variable->size ||
        (uint64_t)(ceiling.offset - ceiling.stride) >= variable->size || is_convicted(lint, access))
        return;
    struct diagnostic *diagnostic =
        lint_report(lint, access->op->site, "%s past the end of %s if its index is %" PRId64 ", which its bound allows",
                    access_writes(access) ? "write" : "read", memory_name(lint, access->root), ceiling.index);
    diagnostic->level = LEVEL_WARNING;
    diagnostic->help = "lower the bound by one, or make the array one element larger";
}

static void check(struct lint *lint)
{
    vec_each (access, &lint->facts->accesses)
        check_ceiling(lint, access);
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
    .summary = "An access falls outside an array of declared size, or a global buffer whose size is known.",
    .why = "It reads or overwrites whatever lies next to the array, and no trap says so while that is still within the "
           "block's memory.",
    .silent_on = "`extern` arrays of unknown size; guarded indices; an index that only a parameter or the data bounds. "
                 "A test or a clamp that lets a loaded index go just one past the end gives a warning.",
    .bad = "__shared__ int line[128];\n"
           "out[t] = line[t] + line[t + 1];",
    .fixed = "__shared__ int line[129];\n"
             "out[t] = line[t] + line[t + 1];",
    .check = check,
};
