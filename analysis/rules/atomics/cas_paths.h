/*
 * Follows the paths that lead on from an `atom.cas`, given that it succeeded or that it failed. The outcome is carried
 * through flags, selects and phis, so it does not matter where or how often the code branches on it.
 */
#ifndef PTXLINT_ANALYSIS_RULES_ATOMICS_CAS_PATHS_H
#define PTXLINT_ANALYSIS_RULES_ATOMICS_CAS_PATHS_H

#include "analysis/facts/accesses.h"

/* Whether a failed swap can run again within its innermost loop, while a successful one cannot. */
bool retries_on_failure(const struct kernel *kernel, const struct access *swap);

/* Returns whether to go on along this path. */
typedef bool op_visitor(void *context, const struct op *op);

/* Visits the nearest ops that can follow a success. Of the loops around the swap, only `retry` starts another trip. */
void visit_after_success(const struct kernel *kernel, const struct access *swap, const struct loop *retry,
                         op_visitor *visit, void *context);

#endif
