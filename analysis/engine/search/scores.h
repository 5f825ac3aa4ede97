/* How near the probes of each assignment have come to the goals. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_SCORES_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_SCORES_H

#include "analysis/engine/search/climb.h"

/* Each array is by assignment. */
struct scores {
    int64_t points[ASSIGNMENTS], goals_met[ASSIGNMENTS], companions_met[ASSIGNMENTS];
    uint32_t overrunning; /* those that overrun a loop which synchronises */
};

struct scores scores_of(const struct climb *climb, const struct probe_findings *found,
                        const struct assignment *assignments);

/* Whether an assignment does much better than the first. */
bool is_clear_gain(const struct scores *scores, uint32_t assignment);

probe_set reaching(const struct climb *climb, const struct probe_findings *found, const struct obligation *target);

#endif
