/* Two threads of different warps that touch one shared byte with nothing to order them. */
#include "analysis/rules/races.h"

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_ACROSS_WARPS);
    vec_each (race, &races) {
        const struct fault *fault = &(*race)->fault;
        bool at_loaded_index = is_at_loaded_index(lint, fault);
        struct diagnostic *diagnostic =
            report_race(lint, *race, at_loaded_index ? ", unless no two threads load the same index" : "");
        if (at_loaded_index || (access_is_strong(fault->access) && access_is_strong(fault->race.other_access)))
            diagnostic->level = LEVEL_WARNING;
        if (at_loaded_index || (fault->origin & FROM_DATA && is_lost_update(lint, fault)))
            diagnostic->help = "make the update an atomic";
        else if (fault->race.across_ctas)
            diagnostic->help =
                "put a cluster barrier between the two, and not a relaxed one: __syncthreads() orders one block only";
        else
            advise_barrier(lint, diagnostic, fault, UNIFORM_IN_BLOCK);
    }
}

const struct rule rule_shared_race = {
    .id = "shared-race",
    .group = RULES_RACES,
    .level = LEVEL_ERROR,
    .summary = "Two threads touch one byte of shared memory, one of them writes, and nothing orders them.",
    .why = "Which access comes first is left to the scheduler, so the kernel passes its tests until the timing "
           "changes. Reads after writes, writes after reads over a loop's back edge, and writes after writes all "
           "count. A plain update at a loaded index, such as `bins[x]++`, is a warning, and so is a race "
           "between two `volatile` accesses, or between one and an atomic.",
    .silent_on =
        "Disjoint indices, however they are computed; double buffers; sections that one thread runs; order given by a "
        "named barrier, `__syncwarp`, an mbarrier, a lock, or release and acquire; the polling of a flag.",
    .bad = "tile[t] = in[i];\n"
           "out[i] = tile[255 - t];",
    .fixed = "tile[t] = in[i];\n"
             "__syncthreads();\n"
             "out[i] = tile[255 - t];",
    .refutes = 1 << PROPERTY_SHARED_RACES,
    .check = check,
};
