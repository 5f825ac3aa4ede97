/* The loop nest of a graph, irreducible loops included, and a layout of its nodes that follows the nest. */
#ifndef PTXLINT_ANALYSIS_IR_LOOPS_H
#define PTXLINT_ANALYSIS_IR_LOOPS_H

#include "analysis/ir/graph.h"

/* Its members are the positions from `header` to `last` in the layout. */
struct loop {
    uint32_t header, last;
    const struct loop *parent;
    uint32_t id, depth; /* an outermost loop has depth 1 */
    bool irreducible;   /* it can be entered elsewhere than at the header */
};

/* In the layout every loop is contiguous, and every edge runs forward unless it returns to the header of a loop. */
struct loop_nest {
    struct ids layout;             /* the nodes that the root reaches */
    const uint32_t *position;      /* of each node in the layout, or NO_NODE */
    const struct loop **innermost; /* by position; NULL outside any loop */
    struct loop *items;            /* by id, which follows the layout */
    uint32_t count, depth;
};

struct loop_nest loops_find(struct arena *arena, const struct graph *graph, uint32_t root);

/* A NULL loop stands for the whole graph. */
static inline bool loop_contains(const struct loop *loop, uint32_t position)
{
    return !loop || (loop->header <= position && position <= loop->last);
}

#endif
