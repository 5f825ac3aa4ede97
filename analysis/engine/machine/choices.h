/* Origin through control flow: a number that a branch on data has chosen is data too. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_CHOICES_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_CHOICES_H

#include "analysis/engine/machine/machine.h"

/* Called once the threads have made the path's moves. */
void pass_on_choice(struct machine *m, block_id block, const struct path *path, const struct threads *threads);

#endif
