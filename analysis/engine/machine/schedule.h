/*
 * Threads that are at the same step run together, and of those that can run, the ones at the lowest step go first. As
 * loops are contiguous, that makes threads meet again wherever structured code would have them do so.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SCHEDULE_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SCHEDULE_H

#include "analysis/engine/machine/machine.h"

/* How often threads that poll are let try again, with nothing changed, before their wait counts as endless. */
enum { IDLE_WAKES = 4 };

/* Sets what they wait at, which is NULL once they have left. */
void note_waiting(struct machine *m, const struct threads *threads, const struct op *op);

/* The threads stop after the op, until they are released. */
void park(struct machine *m, const struct threads *threads, const struct op *op);
void resume(struct machine *m, const struct threads *threads);

/* Returns the op at which the first of the threads waits, and puts all that wait there in `taken`. */
const struct op *take_waiting_at_one_op(const struct machine *m, const struct threads *threads, struct threads *taken);

void wake_spinners(struct machine *m);
void announce_change(struct machine *m);
void give_up(struct machine *m, const struct op *op, const char *why);
void stop_if_shown_enough(struct machine *m);

/* Puts threads that are not running where they will go on from. */
void place(struct machine *m, uint32_t step, const struct threads *threads);

/* Makes the next group the running one. False if every thread waits. */
bool pick_group(struct machine *m);

#endif
