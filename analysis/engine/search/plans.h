/* Runs that follow from the obligations, and that reaching all the code would not call for. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_PLANS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_PLANS_H

#include "analysis/engine/search/inquiry.h"

enum { MAX_PLANS = 12 };

struct plan {
    struct trial trial;
    const char *purpose;
};

struct plans {
    struct plan items[MAX_PLANS];
    uint32_t count;
};

/* Offsets that are not degenerate, the last block, the counters at which blocks meet, and a lock's other winner. */
struct plans plan_variants(const struct inquiry *inquiry, const struct run *first, bool has_targets);

/* The same run by blocks that can meet in global memory. */
struct plans plan_meetings(struct inquiry *inquiry, const struct run *run);

#endif
