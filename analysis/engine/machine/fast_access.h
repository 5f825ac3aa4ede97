/*
 * The fast way through the commonest access: a plain, aligned one to one shared array. The copies
 * of an unrolled access share a base, so its threads' offsets are gathered once, and each copy is then one tight loop.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_FAST_ACCESS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_FAST_ACCESS_H

#include "analysis/engine/machine/slow_access.h"

/* False, with nothing done, if the access needs the general way. */
bool run_fast_access(struct machine *m, struct visit *visit, const struct threads *threads);

#endif
