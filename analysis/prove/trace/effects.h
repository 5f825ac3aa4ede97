/* What an op adds to the trace, and the terms for its results. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_EFFECTS_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_EFFECTS_H

#include "analysis/prove/trace/walker.h"

void take_effect(struct walker *w, const struct op *op, struct strand *strand);

/* A branch that claims to be uniform. */
void meet_at_branch(struct walker *w, const struct site *site, const struct path *path, term selector);

#endif
