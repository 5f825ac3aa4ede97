/* Takes branches against their conditions, to get to code that no sample reaches. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_STEERING_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_STEERING_H

#include "analysis/engine/machine/machine.h"

/* Returns the wanted path that no thread takes by itself, with the threads that could; or NO_NODE. */
uint32_t steered_path(struct machine *m, block_id block, struct threads *threads);

/* Narrows `threads` to those in which a predicate could be true, or false, with other inputs. */
void keep_steerable(const struct machine *m, value_id predicate, bool outcome, struct threads *threads);

/* The run has gone against this condition. */
void note_steering(struct machine *m, value_id condition, const struct threads *threads);

/* The run goes by this condition, which is a false step too if it is made of numbers that were gone against. */
void note_test(struct machine *m, value_id condition);

#endif
