/* Counts the trips of loops, parks threads that poll in vain, and ends loops that have shown all that they will. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_TRIPS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_TRIPS_H

#include "analysis/engine/machine/machine.h"

struct loop_state {
    uint32_t trips;
    uint32_t long_visits; /* the earlier ones on which it went round */
    uint32_t changes_seen;
    uint64_t entered_at; /* in steps */
};

/* The path by which all the running threads must leave a loop, or NO_NODE. */
uint32_t forced_exit(struct machine *m, block_id block);

/* Notes the loops that an edge leaves, enters or repeats. */
void cross_loops(struct machine *m, block_id from, block_id to, const struct threads *threads);

#endif
