/* The instructions that work on mbarriers. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_MBARRIERS_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_MBARRIERS_H

#include "analysis/engine/machine/machine.h"

/* Returns whether the op could be followed. */
bool run_mbarrier(struct machine *m, const struct op *op, const struct threads *threads);

/* `fence.mbarrier_init`, which lets a relaxed arrival publish the inits and nothing else. */
void run_init_fence(struct machine *m, const struct threads *threads);

#endif
