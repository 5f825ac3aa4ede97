/*
 * Chooses the values of the inputs by hill climbing. Probes try dozens of assignments in one pass. The best is kept and
 * changed again, until the targets are reached and loops take a few trips.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_INPUT_SEARCH_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_INPUT_SEARCH_H

#include "analysis/engine/search/probes.h"
#include "analysis/engine/search/targets.h"

enum split {
    NO_SPLIT = 0,
    SPLIT_BETWEEN_WARPS = 1 << 0,
    SPLIT_WITHIN_WARP = 1 << 1,
    SPLIT_OF_TILE = 1 << 2, /* within a warp too, but only ever avoided: see `is_in_tile_loop` */
};

struct goals {
    const struct targets *targets;
    const uint8_t *forks; /* by block: the splits that would be a fault at its branch */
    enum split wanted;    /* any other is avoided, as it hides what comes after */
};

/* Enough to go twice round the longest ring of buffers. */
uint32_t find_wanted_trips(const struct facts *facts);

/* By block, the splits by which the host's numbers could part a group that must stay together. Adds up `all_splits`. */
const uint8_t *find_forks(const struct subject *subject, uint32_t *all_splits);

/* Improves on `assignment`. Returns whether the result meets some goal. */
bool search_inputs(const struct subject *subject, const struct program *program, struct shape shape,
                   const struct goals *goals, struct assignment *assignment, struct arena *scratch, uint64_t *steps);

#endif
