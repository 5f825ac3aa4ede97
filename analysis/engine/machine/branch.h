/* Sends threads along their paths. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_BRANCH_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_BRANCH_H

#include "analysis/engine/machine/machine.h"

/* Sends the running threads on. Returns whether they stay together and can go on at `m->step`. */
bool take_branch(struct machine *m, block_id block);

#endif
