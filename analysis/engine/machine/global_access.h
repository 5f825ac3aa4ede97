/* The fast path for global memory. Neighbouring threads mostly share a page, and are taken together. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_GLOBAL_ACCESS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_GLOBAL_ACCESS_H

#include "analysis/engine/machine/slow_access.h"

/* Returns false, having done nothing, unless it is a plain load or store at addresses that are all in order. */
bool run_global_access(struct machine *m, struct visit *visit, const struct threads *threads);

#endif
