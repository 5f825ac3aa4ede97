/* Several threads that store one value to one address. */
#include "analysis/rules/races.h"

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_OF_SAME_VALUES);
    vec_each (race, &races)
        report_race(lint, *race, ", though with the same value")->help = "let one thread store, or use an atomic";
}

const struct rule rule_same_value_write = {
    .id = "same-value-write",
    .group = RULES_RACES,
    .level = LEVEL_OFF,
    .summary = "Several threads store the same value to one shared or global address.",
    .why = "The memory model calls it a race, though every GPU so far leaves the value there. No other rule reports "
           "such a pair.",
    .silent_on = "Atomics; stores that one thread makes.",
    .bad = "if (in[i] == key)\n"
           "    found = 1;",
    .fixed = "if (in[i] == key)\n"
             "    atomicOr(&found, 1);",
    .wants = WANTS_HARMLESS_RACES,
    .check = check,
};
