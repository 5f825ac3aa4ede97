/* Runs another program, with no shell, and keeps what it writes. Threads may do so at once. */
#ifndef PTXLINT_DRIVER_INPUTS_PROCESS_H
#define PTXLINT_DRIVER_INPUTS_PROCESS_H

#include "support/file.h"

/* A file that the program may write besides its standard output. */
#define SIDE_OUTPUT_PATH "/dev/fd/3"

struct invocation {
    string_list words;      /* the first is the program's absolute path */
    const char *folder;     /* NULL for the working folder */
    string_list variables;  /* "NAME=VALUE" is set in its environment, and "NAME" is left out */
    const char *side_input; /* if not NULL, what it finds in the side file */
    uint32_t seconds;       /* if not 0, it is ended after so long, and can have `bytes` of memory */
    uint64_t bytes;
};

struct process_result {
    const char *failure;  /* NULL, or how it ended and what it had to say */
    struct buffer output; /* the caller's to free; empty after a failure */
    const char *side_output;
    const char *messages; /* its standard error */
};

/* Whatever ends ptxlint also ends the program, and all that it has started. */
struct process_result process_run(struct arena *arena, const struct invocation *invocation);

/* How many programs may run at once. Further calls wait. */
void process_set_limit(uint32_t limit);

/* Calls `work` with each index below `count`, on up to `threads` threads. For work that waits on programs. */
void side_by_side(uint32_t count, uint32_t threads, void (*work)(void *context, uint32_t index), void *context);

/* The absolute path of the program that a shell would start for `name`, or NULL. */
const char *find_program(struct arena *arena, const char *name);

#endif
