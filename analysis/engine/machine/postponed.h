/*
 * Spares the shadows most accesses to shared memory. Between two barriers an array mostly sees the very accesses that
 * it saw in an earlier trip or run, or only reads. Those cannot race, so they are just noted, and are forgotten at the
 * next barrier. They leave their marks only if something else comes first.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_POSTPONED_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_POSTPONED_H

#include "analysis/engine/machine/row_shadows.h"

/* As `shadow_rows`, for threads of one block and an area of its own. `hash` stands for the rows. */
void shadow_or_postpone(struct machine *m, struct touch *touch, const struct rows *rows, uint64_t hash);

/* To be called before any other use of the area's shadows. */
void catch_up(struct machine *m, struct area *area);

#endif
