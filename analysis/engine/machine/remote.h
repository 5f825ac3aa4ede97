/* Whether a block is alive while others use its shared memory. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_REMOTE_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_REMOTE_H

#include "analysis/engine/machine/machine.h"

void note_remote_access(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta);

/* Once every thread has left. */
/* A copy reads or writes the shared memory of `cta`, which must wait for `actor`. That belongs to `watcher`. */
void note_copy(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta, uint32_t actor,
               uint32_t watcher);

void check_lifetimes(struct machine *m);

#endif
