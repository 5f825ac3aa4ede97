/* Dominator trees and dominance frontiers. On a reversed graph they are post-dominators and control dependence. */
#ifndef PTXLINT_ANALYSIS_IR_DOMINATORS_H
#define PTXLINT_ANALYSIS_IR_DOMINATORS_H

#include "analysis/ir/graph.h"

/* `tree.parent` is the immediate dominator. The tree's preorder visits siblings in the order of their node numbers. */
struct dominators {
    struct search tree;
};

struct dominators dominators_find(struct arena *arena, const struct graph *graph, uint32_t root);

/* A node dominates itself. One that the root does not reach neither dominates nor is dominated. */
static inline bool dominates(const struct dominators *dominators, uint32_t dominator, uint32_t node)
{
    return search_descends(&dominators->tree, dominator, node);
}

/* The frontier of each node, or NULL if together they would have more than `limit` members. */
const struct ids *dominance_frontiers(struct arena *arena, const struct graph *graph,
                                      const struct dominators *dominators, uint32_t limit);

#endif
