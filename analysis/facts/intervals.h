/*
 * Barrier intervals. An interval is all that can run after one block barrier and before the next, over back edges too.
 * Two accesses that share no interval are ordered, provided that the whole block reaches each barrier together.
 */
#ifndef PTXLINT_ANALYSIS_FACTS_INTERVALS_H
#define PTXLINT_ANALYSIS_FACTS_INTERVALS_H

#include "analysis/facts/accesses.h"

/* A set of alias classes. Accesses through different roots fall in different classes, while there are bits left. */
typedef uint64_t alias_set;

struct intervals {
    const alias_set *touches;    /* by access */
    const alias_set *concurrent; /* by op: what is written in the intervals that it belongs to */
    alias_set written;           /* anywhere in the kernel */
};

struct intervals find_intervals(const struct kernel *kernel, const struct accesses *accesses);

/* An unguarded barrier that waits for the whole block. */
bool op_is_block_barrier(const struct op *op);

/* The thread count of a `barrier` instruction, or NO_VALUE. */
value_id barrier_thread_count(const struct op *op);

/* Whether the access shares an interval with a write that it may alias. A write always does: with itself. */
static inline bool meets_write(const struct kernel *kernel, const struct accesses *accesses,
                               const struct intervals *intervals, const struct access *access)
{
    return (intervals->touches[access - accesses->items] & intervals->concurrent[op_id(kernel, access->op)]) != 0;
}

#endif
