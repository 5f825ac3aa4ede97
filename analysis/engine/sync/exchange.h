/* What the lanes of a warp get from one another in a shuffle, a vote, a match or a reduction. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_EXCHANGE_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_EXCHANGE_H

#include "analysis/engine/machine/machine.h"

/* Each lane is at the op that `waiting_at` gives. */
void exchange(struct machine *m, const struct threads *threads);

/* All are at this one. */
void exchange_at(struct machine *m, const struct op *op, const struct threads *threads);

#endif
