/* A race between the lanes of one warp, in code that counts on their running in step. */
#include "analysis/rules/races.h"

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_WITHIN_WARP);
    vec_each (race, &races)
        advise_barrier(lint, report_race(lint, *race, ", within one warp"), &(*race)->fault,
                       (*race)->may_widen ? UNIFORM_IN_BLOCK : UNIFORM_IN_WARP);
}

const struct rule rule_warp_race = {
    .id = "warp-race",
    .group = RULES_RACES,
    .level = LEVEL_WARNING,
    .summary = "Two lanes of one warp race on shared memory.",
    .why = "From sm_70 on the lanes of a warp need not run in step, and at any time the compiler may reorder accesses "
           "that no barrier separates. `volatile` prevents only the second.",
    .silent_on = "Targets before sm_70, unless both lanes store in one instruction; `ldmatrix` and other accesses that "
                 "a warp makes as one.",
    .bad = "s[t] += s[t + 16];\n"
           "s[t] += s[t + 8];",
    .fixed = "v += s[t + 16];\n"
             "__syncwarp();\n"
             "s[t] = v;\n"
             "__syncwarp();\n"
             "v += s[t + 8];",
    .refutes = 1 << PROPERTY_SHARED_RACES,
    .check = check,
};
