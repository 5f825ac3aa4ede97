/* The other guesses that would have been as good. These are the retests of ledger/assumptions.def. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_VARIATIONS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_VARIATIONS_H

#include "analysis/engine/search/retest.h"

typedef void assumption_retests(struct retest *retest);

assumption_retests retest_with_other_data, retest_in_other_shapes, retest_with_other_sizes, retest_with_switches_on,
    retest_with_other_starts, retest_with_fences;

/* The first few of `retest_with_other_sizes`. */
assumption_retests retest_with_likeliest_sizes;

#endif
