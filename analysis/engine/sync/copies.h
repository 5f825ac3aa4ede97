/* Copies and stores that complete on an mbarrier. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_COPIES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_COPIES_H

#include "analysis/engine/machine/machine.h"

/* Returns whether the op could be followed. */
bool run_signalling_copy(struct machine *m, const struct op *op, const struct threads *threads);

#endif
