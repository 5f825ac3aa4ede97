/* Makes a run again with the values that tell a harmless fault from a real one. They cost too much to have at first. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_CONFIRM_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_CONFIRM_H

#include "analysis/engine/search/inquiry.h"

/* NULL if the run's faults leave nothing open. */
const struct program *confirming_program(const struct inquiry *inquiry, const struct run *first);
const struct run *confirm(struct inquiry *inquiry, const struct run *first);

#endif
