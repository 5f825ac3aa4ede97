/* What dataflow knows about a kernel. It holds for every launch and every input. */
#ifndef PTXLINT_ANALYSIS_FACTS_FACTS_H
#define PTXLINT_ANALYSIS_FACTS_FACTS_H

#include "analysis/facts/uniformity.h"

/* Facts that few kernels need. Each is made by the function that returns it, on the first call. */
struct facts_on_demand {
    const struct uses *uses;
    const struct location *const *locations;
    const struct merge **merges; /* by access */
};

struct facts {
    const struct kernel *kernel;
    const struct provenance *provenance;
    struct accesses accesses;
    struct intervals intervals;
    struct dependences dependences;
    struct facts_on_demand *on_demand;
};

/* The kernel has no refusal. */
struct facts find_facts(const struct kernel *kernel);

/* The first access of an op, or NULL. */
static inline const struct access *op_access(const struct facts *facts, const struct op *op)
{
    return accesses_of_op(&facts->accesses, op_id(facts->kernel, op)).items;
}

static inline uint32_t access_id(const struct facts *facts, const struct access *access)
{
    return (uint32_t)(access - facts->accesses.items);
}

static inline dependence_set depends_on(const struct facts *facts, value_id value)
{
    return facts->dependences.of_value[value];
}

#endif
