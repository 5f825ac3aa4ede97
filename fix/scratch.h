/* A temporary folder that goes when ptxlint does, even if that is killed. */
#ifndef PTXLINT_FIX_SCRATCH_H
#define PTXLINT_FIX_SCRATCH_H

#include "support/arena.h"

#include <sys/types.h>

struct scratch_folder {
    const char *path;
    pid_t sweeper;
    int leash; /* the sweeper acts when this descriptor is closed */
};

/* Returns 0 or an errno value. The caller must have no other thread. */
int scratch_open(struct arena *arena, struct scratch_folder *folder);
void scratch_close(const struct scratch_folder *folder);

#endif
