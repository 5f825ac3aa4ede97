/* Sorts the races that the engine has shown by the rule that best explains each, and folds those of one cause. */
#ifndef PTXLINT_ANALYSIS_RULES_RACES_H
#define PTXLINT_ANALYSIS_RULES_RACES_H

#include "analysis/rules/advice.h"
#include "analysis/rules/witness.h"

/* The more specific and the graver come first. A race that the mending of an earlier one would mend is dropped. */
enum race_class {
    RACE_BY_MERGE,
    RACE_FOR_WANT_OF_FENCE,
    RACE_WITH_COPY,
    RACE_ACROSS_WARPS,
    RACE_IN_GLOBAL,
    RACE_WITHIN_WARP,
    RACE_REWRITING,
    RACE_OF_SAME_VALUES,
    RACE_CLASS_COUNT
};

struct race_list {
    const struct conviction **items;
    uint32_t count, capacity;
};

struct race_list races_of(struct lint *lint, enum race_class class);

/* "read", "write" and so on. */
const char *access_noun(const struct access *access);

/* Reports the later access, relates the earlier, and adds the witness. `remark` ends the message. */
struct diagnostic *report_race(struct lint *lint, const struct conviction *race, const char *remark);

/* Whether each thread has loaded its own index for both accesses. */
bool is_at_loaded_index(const struct lint *lint, const struct fault *race);

/* Whether both accesses belong to plain updates in place, such as `x[i] += y`. */
bool is_lost_update(struct lint *lint, const struct fault *race);

#endif
