/* Measures accesses for the performance rules, in a run of its own, so that they cannot change a verdict. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_MEASURE_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_MEASURE_H

#include "analysis/engine/search/evidence.h"

struct measurement {
    const struct subject *subject;
    struct trial trial;
    const struct traffic *traffic; /* by access, or NULL */
};

struct measurement measure_accesses(const struct evidence *evidence);

#endif
