/*
 * A wait for a parity passes only until the next phase ends. If nothing holds that phase back until the wait is over,
 * a waiter that comes late finds the parity turned again, and after the last phase it waits for ever.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_LATE_WAITS_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_LATE_WAITS_H

#include "analysis/engine/sync/phases.h"

void note_passed_wait(struct machine *m, const struct use *use, const struct threads *passed);

/* The thread has a part in ending the present phase. */
void note_signal(struct machine *m, const struct use *use);

/* A copy, or a relaxed arrival, that others may wait for. They learn nothing of the thread, yet do come after it. */
void note_blind_signal(struct machine *m, uint32_t thread);

/* No more phases of it will end. */
void check_late_wait(struct machine *m, const struct mbarrier *barrier);

/* Once every thread has left. */
void check_late_waits(struct machine *m);

#endif
