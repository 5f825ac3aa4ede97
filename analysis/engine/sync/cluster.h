/* The cluster barrier. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_CLUSTER_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_CLUSTER_H

#include "analysis/engine/machine/machine.h"

void run_cluster_barrier(struct machine *m, const struct op *op, const struct threads *threads);
void cluster_after_exit(struct machine *m);
bool cluster_break_stall(struct machine *m);

#endif
