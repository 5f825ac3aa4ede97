/* Keeps one fault for each kind and pair of ops, however often a run meets it. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_RECORD_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_RECORD_H

#include "analysis/engine/machine/cells.h"

enum { MAX_FAULTS = 512 };

/* The last store that a thread made. */
struct work {
    const struct op *op;
    uint32_t time;
};

/* The one fault of this kind between these ops. It is new, and for the caller to fill in, if its `thread` is NO_LANE.
 */
struct fault *fault_between(struct machine *m, enum fault_kind kind, const struct op *op, const struct op *other);

/* Records the first such fault. Returns it to be added to, or NULL if there was one already. */
struct fault *record_fault(struct machine *m, enum fault_kind kind, const struct op *op, uint32_t thread,
                           const struct op *other, uint32_t other_thread);

/* The run goes on, unless the caller ends it. */
struct fault *record_breach(struct machine *m, enum breach breach, const struct op *op, uint32_t thread,
                            const struct op *other, int64_t number, origin_set origin);

/* The op names a block that the cluster lacks, and nothing that follows it can be trusted. */
void refuse_launch(struct machine *m, const struct op *op, uint32_t thread);

/* Records a fault of two threads that should have been together, with the branch that parted them. */
struct fault *record_divergence(struct machine *m, enum fault_kind kind, const struct op *op, uint32_t thread,
                                uint32_t absent_thread);
void record_parting(struct machine *m, block_id block, const struct threads *all, const struct threads *some);

undefined_id undefined_by(const struct machine *m, const struct fault *fault);

void record_undefined_use(struct machine *m, const struct cell *cell, const struct threads *threads,
                          const struct site *site);

/* An undefined number in any of these threads matters here. */
static inline void record_use(struct machine *m, const struct cell *cell, const struct threads *threads,
                              const struct site *site)
{
    if (cell->has_undefined)
        record_undefined_use(m, cell, threads, site);
}

#endif
