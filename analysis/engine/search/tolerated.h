/* The predicates of the assumptions about the GPU. Each excuses one kind of fault, and all of that kind. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_TOLERATED_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_TOLERATED_H

#include "analysis/engine/search/predicates.h"

assumption_predicate exits_during_copy, skips_tensor_wait, names_foreign_lanes, splits_setmaxnreg, arrives_too_narrowly,
    skips_phase, refills_after_product;

#endif
