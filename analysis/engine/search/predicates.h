/* Whether a fault breaks an assumption, going by its own run. These are the predicates of ledger/assumptions.def. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_PREDICATES_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_PREDICATES_H

#include "analysis/engine/search/evidence.h"

typedef bool assumption_predicate(const struct subject *subject, const struct run *run, const struct fault *fault);

assumption_predicate meets_at_loaded_index, is_let_in_by_data, stores_unknown_values, splits_tile_loop, skips_all_work,
    strays_by_host, hangs_by_host;

#endif
