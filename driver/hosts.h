/* Reads the host code of all the jobs before any is checked, since one file may launch the kernels of another. */
#ifndef PTXLINT_DRIVER_HOSTS_H
#define PTXLINT_DRIVER_HOSTS_H

#include "driver/inputs/plan.h"
#include "driver/job.h"

/* Sets each job's `launches`. */
void read_hosts(struct report *report, struct job *jobs, uint32_t count, const host_source_list *sources);

/* Empty if none is known. */
struct launch_sites sites_of_kernel(struct arena *arena, const struct job *job, const struct function *kernel);

#endif
