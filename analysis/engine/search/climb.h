/* The state of one search for an assignment, shared by the files that score samples and breed them. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_CLIMB_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_CLIMB_H

#include "analysis/engine/search/input_search.h"

enum { MAX_OBSTACLES = 32, MAX_HINTS = 128 };

/* A constant that the kernel compares with something made from these inputs. */
struct hint {
    input_set inputs;
    int64_t number;
};

/* To turn a comparison that stands in the way, one of these inputs has to move by about this much. */
struct shortfall {
    input_set inputs;
    int64_t distance;
};

struct climb {
    const struct subject *subject;
    const struct kernel *kernel;
    const struct goals *goals;
    struct shape shape;
    const struct program *program;
    struct assignment origin;
    VEC(const struct obligation *) targets; /* one for each block and guard */
    VEC(block_id) waypoints;                /* the branches that stand before the targets */
    VEC(block_id) forks;                    /* the branches whose splitting matters */
    VEC(const struct loop *) loops;         /* those whose length an assignment decides */
    input_set *loop_inputs;                 /* by id */
    bool *wants_trips;                      /* by id: it has a target inside */
    input_set free_inputs;
    input_set in_whole_warps; /* those that would split a warp that is to be kept whole */
    struct hint hints[MAX_HINTS];
    uint32_t hint_count;
    input_set obstacles[MAX_OBSTACLES];
    uint32_t obstacle_count;
    struct shortfall shortfalls[MAX_OBSTACLES];
    uint32_t shortfall_count;
    uint64_t random;
    uint32_t rung;
};

/* Sample 0 becomes the best so far. Sample 1 gets the changes of all that did better than the best before it. */
void next_generation(struct climb *climb, struct assignment *assignments, const int64_t *points, uint32_t best);

#endif
