/*
 * A small process that waits for ptxlint to end, and then ends its own process group. Programs that are started in
 * that group cannot outlive ptxlint, even if it is killed outright.
 */
#ifndef PTXLINT_DRIVER_INPUTS_WARDEN_H
#define PTXLINT_DRIVER_INPUTS_WARDEN_H

#include "support/arena.h"

#include <sys/types.h>

/* Starts the warden if this is the first call. Returns 0 or an errno value. Threads may call it at once. */
int warden_group(pid_t *group);

/* A new folder that is removed when ptxlint ends, however that is. Returns 0 or an errno value. */
int warden_make_folder(struct arena *arena, const char **path);
void warden_remove_folder(const char *path);

#endif
