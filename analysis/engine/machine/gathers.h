/* Keeps the rows of recent accesses to shared memory. The copies of an unrolled access have the same base. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_GATHERS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_GATHERS_H

#include "analysis/engine/machine/rows.h"
#include "analysis/engine/machine/slow_access.h"

/* From the lowest of some addresses to the highest. */
struct extent {
    uint32_t lowest;
    uint64_t length;
    uint32_t differing; /* the bits in which any two differ */
};

/* The base addresses of some threads of one block. */
struct gather {
    const struct cell *base;
    uint32_t version;
    uint32_t lanes;   /* of each warp, that give an address */
    bool for_reading; /* then threads that repeat their neighbours' address are left out */
    struct threads threads;
    struct rows rows;
    struct extent extent;
    uint64_t hash; /* of the rows; 0 until it is asked for */
};

/* The threads are of one block. */
struct gather *gather_for(struct machine *m, const struct visit *visit, const struct threads *threads);

struct extent extent_of(const struct rows *rows);

#endif
