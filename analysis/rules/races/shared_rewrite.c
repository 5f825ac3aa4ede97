/* A race whose write only stores again what the byte holds. */
#include "analysis/rules/races.h"

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_REWRITING);
    vec_each (race, &races) {
        struct diagnostic *diagnostic = report_race(lint, *race, ", though the write changes nothing");
        advise_barrier(lint, diagnostic, &(*race)->fault,
                       (*race)->fault.race.across_warps ? UNIFORM_IN_BLOCK : UNIFORM_IN_WARP);
    }
}

const struct rule rule_shared_rewrite = {
    .id = "shared-rewrite",
    .group = RULES_RACES,
    .level = LEVEL_NOTE,
    .summary = "A write races with a read, but stores again what the byte already holds.",
    .why = "A barrier is missing. It does no harm while the data stays the same, and becomes a real race on the day "
           "that it does not.",
    .silent_on = "Stores that are made once, before the loop.",
    .bad = "for (int row = 0; row < n; row++) {\n"
           "    taps[t] = coefficient;\n"
           "    __syncthreads();\n"
           "    out[row] = taps[7 - t];\n"
           "}",
    .fixed = "taps[t] = coefficient;\n"
             "__syncthreads();\n"
             "for (int row = 0; row < n; row++)\n"
             "    out[row] = taps[7 - t];",
    .refutes = 1 << PROPERTY_SHARED_RACES,
    .check = check,
};
