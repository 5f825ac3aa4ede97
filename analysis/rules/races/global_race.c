/* A race in global memory, between the threads of a block or of a grid. */
#include "analysis/rules/races.h"
#include "analysis/rules/races/early_loads.h"

static void check(struct lint *lint)
{
    check_early_loads(lint);
    struct race_list races = races_of(lint, RACE_IN_GLOBAL);
    vec_each (race, &races) {
        const struct fault *fault = &(*race)->fault;
        struct diagnostic *diagnostic = report_race(lint, *race,
                                                    is_at_loaded_index(lint, fault) && !is_within_one_access(fault)
                                                        ? ", unless no two threads load the same index"
                                                        : "");
        if (lint->evidence->subject->agenda.has_flags && lint->evidence->subject->agenda.reads_flags)
            diagnostic->help = "a flag or a lock orders only the thread that uses it: put a barrier between that and "
                               "the other threads' accesses, and release after the last of them";
        else if (is_lost_update(lint, fault) || is_at_loaded_index(lint, fault))
            diagnostic->help = "make the update an atomic, or give each thread its own element";
        else if (fault->race.across_ctas)
            diagnostic->help = "use an atomic, write to a second array, or split the kernel: no barrier orders blocks";
        else
            advise_barrier(lint, diagnostic, fault, UNIFORM_IN_BLOCK);
    }
}

const struct rule rule_global_race = {
    .id = "global-race",
    .group = RULES_RACES,
    .level = LEVEL_WARNING,
    .summary = "Threads lose an update, or read and write one word of global memory in no fixed order.",
    .why = "`__syncthreads` orders the threads of one block only, and nothing orders two blocks but fences and "
           "atomics. Accesses are compared only if they go through the same pointer. At an index that is loaded from "
           "memory it reports a plain count, minimum or maximum, an index with fewer values than the block has "
           "threads, and an access to a range that other threads have just filled. The global end of a bulk copy is an "
           "access too, and so is a load that comes before `griddepcontrol.wait`.",
    .silent_on = "Per-thread and grid-stride indices; different pointer parameters; other accesses at loaded indices, "
                 "which are conditional on `distinct-indices`; reads after a barrier of what the same block wrote, or "
                 "after a fence and an atomic ticket.",
    .bad = "if (threadIdx.x == 0)\n"
           "    *total += block_sum;",
    .fixed = "if (threadIdx.x == 0)\n"
             "    atomicAdd(total, block_sum);",
    .refutes = 1 << PROPERTY_GLOBAL_RACES,
    .check = check,
};
