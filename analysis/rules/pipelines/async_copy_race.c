/* Shared memory that is used while an asynchronous operation may still be reading or writing it. */
#include "analysis/rules/races.h"

static const char *help_for(const struct access *pending)
{
    switch (pending->queue) {
    case QUEUE_CP_ASYNC: return "wait for the copy's group, and then pass a barrier if another thread issued it";
    case QUEUE_BULK: return "let the issuing thread wait for the bulk group, and then pass a barrier";
    case QUEUE_WGMMA: return "wait for the wgmma's group before the stage is released or refilled";
    case QUEUE_TCGEN05: return "wait on the mbarrier that the product commits to before the stage is refilled";
    case QUEUE_MBARRIER:
        return "wait on the copy's mbarrier with this round's parity, and let expect_tx count all the bytes";
    default: return "refill the stage only after all its readers have passed a barrier or arrived on an mbarrier";
    }
}

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_WITH_COPY);
    vec_each (race, &races)
        report_race(lint, *race, "")->help = help_for((*race)->fault.race.other_access);
}

const struct rule rule_async_copy_race = {
    .id = "async-copy-race",
    .group = RULES_PIPELINES,
    .level = LEVEL_ERROR,
    .summary =
        "The target of an asynchronous copy is used before its wait, or a stage is refilled while it is still in use.",
    .why = "No barrier or fence completes a copy, and a wait covers only the copies of the thread that waits. The "
           "sources of bulk stores and of `wgmma` are still being read until their own wait.",
    .silent_on = "Rings of stages with the right `wait_group` depth; a thread that reads only what it copied itself.",
    .bad = "cp.async.ca.shared.global [%own], [%from], 4;\n"
           "bar.sync 0;\n"
           "ld.shared.u32 %v, [%other];",
    .fixed = "cp.async.ca.shared.global [%own], [%from], 4;\n"
             "cp.async.wait_all;\n"
             "bar.sync 0;\n"
             "ld.shared.u32 %v, [%other];",
    .refutes = 1 << PROPERTY_SHARED_RACES,
    .check = check,
};
