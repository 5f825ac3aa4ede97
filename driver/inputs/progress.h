/* One line on a terminal that says how far a long run has come. Threads may share it. With NULL, all do nothing. */
#ifndef PTXLINT_DRIVER_INPUTS_PROGRESS_H
#define PTXLINT_DRIVER_INPUTS_PROGRESS_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* NULL unless `stream` is a terminal that can redraw a line. */
struct progress *progress_open(struct arena *arena, FILE *stream);

/* Starts counting anew. */
void progress_expect(struct progress *progress, uint32_t steps);

/* A step begins. One that is not slow is shown only if the line has stood for a while. */
void progress_step(struct progress *progress, const char *verb, const char *name, bool is_slow);

/* Wipes the line. */
void progress_close(struct progress *progress);

#endif
