/* A directed graph over the numbers 0 to count - 1. Dominators and loops need no more than this. */
#ifndef PTXLINT_ANALYSIS_IR_GRAPH_H
#define PTXLINT_ANALYSIS_IR_GRAPH_H

#include "support/vec.h"

#include <stdbool.h>

#define NO_NODE UINT32_MAX

struct ids {
    uint32_t *items;
    uint32_t count;
};

struct edge {
    uint32_t from, to;
};

struct graph {
    uint32_t count;
    const struct ids *successors, *predecessors; /* both in the order of the edges, repeats included */
};

struct graph graph_from_edges(struct arena *arena, uint32_t node_count, const struct edge *edges, uint32_t edge_count);

static inline struct graph graph_reversed(const struct graph *graph)
{
    return (struct graph){graph->count, graph->predecessors, graph->successors};
}

/* A depth-first search. The arrays are indexed by node, and hold NO_NODE for one that it does not reach. */
struct search {
    struct ids preorder, postorder;
    uint32_t *number; /* position in preorder */
    uint32_t *last;   /* the largest number among the node's descendants */
    uint32_t *parent;
};

struct search graph_search(struct arena *arena, const struct graph *graph, uint32_t root);

/* Whether `node` is `ancestor` or was reached through it. */
static inline bool search_descends(const struct search *search, uint32_t ancestor, uint32_t node)
{
    uint32_t number = search->number[node];
    return number != NO_NODE && search->number[ancestor] <= number && number <= search->last[ancestor];
}

/* An array that is NO_NODE throughout. */
uint32_t *no_nodes(struct arena *arena, uint32_t count);

#endif
