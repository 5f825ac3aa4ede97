/* Instructions that a group of lanes runs together: shuffles and their kin by mask, and `.aligned` ones by warp. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_COLLECTIVES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_COLLECTIVES_H

#include "analysis/engine/machine/machine.h"

void run_collective(struct machine *m, const struct op *op, const struct threads *threads);

/* Holds lanes that have run an `.aligned` op until the rest of their warp or warpgroup has too. */
void await_group(struct machine *m, const struct op *op, const struct threads *threads);

/* It waits for no other warp. At the end, all of a warpgroup must have run one, or none. */
void run_setmaxnreg(struct machine *m, const struct op *op, const struct threads *threads);
void check_setmaxnreg(struct machine *m);

void collectives_after_exit(struct machine *m);

/* Blames a group that can never be complete, and lets it go. False if no lane waits for one. */
bool collectives_break_stall(struct machine *m);

#endif
