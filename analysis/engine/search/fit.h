/*
 * Finds a launch that the kernel fits: one in which it overruns nothing, reads only what was written and does not hang.
 * The absence of races between reads and writes never counts, or the missing barrier would pick the shape that hides
 * it.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_FIT_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_FIT_H

#include "analysis/engine/search/inquiry.h"

/* Sets the inquiry's chosen shape, and returns the run in it. */
const struct run *fit_launch(struct inquiry *inquiry, struct trial first);

/* Adds the shape that ends before the first thread that did not fit, and drops clusters that lack a block. */
void learn_from_violations(struct inquiry *inquiry, const struct run *run);

/* Shrinks the inputs that feed a run's violations. Returns the run itself if that gives no valid one. */
const struct run *repair(struct inquiry *inquiry, const struct run *run);

#endif
