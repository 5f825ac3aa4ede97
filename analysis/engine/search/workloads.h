/* The inputs that say how much work a pipeline has: none for a loop or a tile, or enough to go round its rings. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_WORKLOADS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_WORKLOADS_H

#include "analysis/engine/machine/trial.h"

/* The lengths of the loops that hold a proxy fence, or wait for one fixed phase, with no such op after them. */
input_set inputs_of_last_waits(const struct subject *subject);

/* The numbers that say how long a ring runs, less those that say how often it is started, if others are left. */
input_set inputs_of_rings(const struct subject *subject);

/* Those of them that say at which stage a ring stops, where what follows it may race. */
input_set inputs_of_last_stages(const struct subject *subject);

/* By how much those should grow for a run to reuse most of its mbarriers; 1 if it did, and reached all. */
int64_t shortfall_of_rings(const struct outcome *outcome, bool has_targets);

/* Whether sampled data has decided if some wait on an mbarrier is made. */
bool does_data_skip_waits(const struct subject *subject, const struct outcome *outcome);

#endif
