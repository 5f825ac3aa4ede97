/* What the branches that lead to a place, and a guard, say about the predicates there. */
#ifndef PTXLINT_ANALYSIS_FACTS_CONDITIONS_H
#define PTXLINT_ANALYSIS_FACTS_CONDITIONS_H

#include "analysis/ir/kernel.h"

enum { MAX_CONDITIONS = 48 };

/* The predicate is never a negation. */
struct condition {
    value_id predicate;
    bool holds;
};

/* The nearest come first, and far ones may be left out. A conjunction that holds is followed by its parts. */
struct conditions {
    struct condition items[MAX_CONDITIONS];
    uint32_t count;
};

/* On running a block, and passing `guard` in it. */
struct conditions conditions_at(const struct kernel *kernel, block_id block, value_id guard);

/* On going from a block to a successor. */
struct conditions conditions_on_edge(const struct kernel *kernel, block_id from, block_id to);

/* The predicate that holds on going from a block to a successor, which says nothing if it is NO_VALUE. */
struct condition edge_condition(const struct kernel *kernel, block_id from, block_id to);

/* False if the condition is not a conjunction, by `and`, by `or` or by a branch that skips the second part. */
bool split_conjunction(const struct kernel *kernel, struct condition whole, struct condition parts[2]);

bool conditions_deny(const struct kernel *kernel, const struct conditions *known, struct condition condition);

#endif
