/* Fills cells with what comes from outside the kernel, or from parts of it that are not modelled. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_OUTSIDE_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_OUTSIDE_H

#include "analysis/engine/machine/cells.h"

void set_leaves(struct machine *m);

/* What a load finds in memory that the run has not written. */
void draw_memory(struct machine *m, const struct access *access, const struct threads *threads);

/* Sets every wanted result to something arbitrary. */
void guess_results(struct machine *m, const struct op *op, const struct threads *threads);

#endif
