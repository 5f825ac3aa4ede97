/* Shares jobs out among threads. */
#ifndef PTXLINT_DRIVER_POOL_H
#define PTXLINT_DRIVER_POOL_H

#include "driver/job.h"

enum { MAX_THREADS = 1024 };

/* Returns when every job has all its outcomes. The calling thread is the first of the workers. */
void run_jobs(struct job *jobs, uint32_t job_count, struct worker *workers, uint32_t worker_count);

/* How many cores this process may use. */
uint32_t core_count(void);

#endif
