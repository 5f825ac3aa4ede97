/* The sixteen barriers of each block. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_BARRIERS_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_BARRIERS_H

#include "analysis/engine/machine/machine.h"

void run_barrier(struct machine *m, const struct op *op, const struct threads *threads);

/* Threads that have left are not waited for. */
void barriers_after_exit(struct machine *m);

/* Blames a barrier that can never complete, and lets its waiters go. False if nobody waits at one. */
bool barriers_break_stall(struct machine *m);

/* Blames a barrier that the spinning threads will never come to, if its threads have yet to arrive on an mbarrier. */
bool blame_barrier_for_spinners(struct machine *m);

/* Fills in the counts of the barrier at which the first of the threads waits, if there is one. */
void count_at_barrier(const struct machine *m, struct waiters *row);

#endif
