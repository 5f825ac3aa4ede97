/* Tells threads that leave before a barrier from threads that skip it and carry on. */
#ifndef PTXLINT_ANALYSIS_RULES_LEAVERS_H
#define PTXLINT_ANALYSIS_RULES_LEAVERS_H

#include "analysis/rules/witness.h"

/* Of a FAULT_BARRIER_AFTER_EXIT. A store in the leavers' arm, as in `{ out[i] = 0; return; }`, is part of leaving. */
bool only_leaves(const struct kernel *kernel, const struct fault *fault);

/* Whether threads carry on without the barrier, which is what `divergent-barrier` reports. */
bool is_skipped(const struct kernel *kernel, const struct fault *fault);

#endif
