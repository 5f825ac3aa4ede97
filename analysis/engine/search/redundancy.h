/* Finds the barriers that a kernel could do without, by running it with their ordering taken away. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_REDUNDANCY_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_REDUNDANCY_H

#include "analysis/engine/search/evidence.h"

/* By op; they can all go at once. NULL unless one run shows everything that the kernel does with memory. */
const bool *find_spare_barriers(const struct evidence *evidence, const struct ledger *ledger);

#endif
