/* A block that hangs: who waits for what, and which wait is to blame. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_STALLS_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_STALLS_H

#include "analysis/engine/machine/machine.h"

/* It is in the kernel's arena. */
const struct stall *describe_stall(const struct machine *m);

/* Some threads spin, and nothing else can run. Returns whether any of them waits on an mbarrier: then that is a fault.
 */
bool blame_mbarrier_stall(struct machine *m);

#endif
