/* Guesses at the shape of a block from the code that is written for it. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_SHAPES_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_SHAPES_H

#include "analysis/engine/plan/inputs.h"

enum { MAX_GUESSES = 12, LARGE_CLUSTERS = 3, MAX_CANDIDATES = MAX_GUESSES + LARGE_CLUSTERS + 6 };

/* What a clean run in a shape is worth. */
enum plausibility {
    PLAUSIBLE,
    MODEST,    /* one warp, or an axis left unused: it excuses no race between a read and a write in shared memory */
    TOO_SMALL, /* the kernel is plainly written for more threads */
};

struct candidate {
    struct shape shape;
    int32_t score;
    enum plausibility plausibility;
    bool has_hint; /* besides being popular */
};

/* The likeliest first. There is just one if the launch or a directive settles it. */
struct candidates {
    struct candidate items[MAX_CANDIDATES];
    uint32_t count;
    enum block_source source;
    const struct shape_hints *hints;
    uint32_t max_threads;
};

struct candidates guess_shapes(const struct facts *facts, const struct launch *launch);

/* Appends the shape that ends just before a thread which did not fit, if that is new and a likely place to end. */
void guess_smaller_shape(struct candidates *candidates, struct shape shape, uint32_t index, bool overlaps);

void guess_one_row(struct candidates *candidates, struct shape shape);

#endif
