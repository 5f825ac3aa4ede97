/*
 * A quick look at where many assignments lead. Only the control flow is run, for a few lone threads of each assignment:
 * nothing waits, memory is never written, and a collective gives a thread back its own operand.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_PROBES_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_PROBES_H

#include "analysis/engine/plan/leaves.h"
#include "analysis/engine/plan/program.h"

enum { ASSIGNMENTS = 32, PROBES_EACH = 4, PROBES = ASSIGNMENTS * PROBES_EACH };

/* Each thread has a word, with a bit for each assignment. The first two threads are the ends of the first warp. */
typedef __uint128_t probe_set;
_Static_assert((int)ASSIGNMENTS == (int)WARP_SIZE, "the probes of one thread are a warp of a column");

struct loop_findings {
    probe_set went_round, had_enough, overran;
    uint32_t visits;
};

/* How far the second operand of a comparison was above the first, when each assignment first came to it. */
struct gaps {
    uint32_t assignments;
    int64_t of_assignment[ASSIGNMENTS];
};

struct probe_findings {
    probe_set *blocks, *ops;
    probe_set (*ways)[2];    /* by block: those that took its first two paths */
    probe_set *false_breaks; /* by block: those that left a loop there only because it was cut short */
    struct loop_findings *loops;
    struct gaps **gaps; /* by cell, or NULL */
    probe_set trapped;
    input_set trapping;
    uint32_t *split_ctas, *split_warps; /* by block, a bit for each assignment */
    int64_t costs[ASSIGNMENTS];
    uint64_t steps;
};

/* The findings are in `scratch`, which is reset. */
struct probe_findings run_probes(const struct subject *subject, const struct program *program, struct shape shape,
                                 const struct assignment assignments[ASSIGNMENTS], const uint32_t *block_costs,
                                 struct arena *scratch);

static inline uint32_t assignments_among(probe_set set)
{
    uint64_t half = (uint64_t)set | (uint64_t)(set >> 2 * ASSIGNMENTS);
    return (uint32_t)(half | half >> ASSIGNMENTS);
}

/* Adds the amount to the totals of those assignments. */
void add_to_some(int64_t totals[ASSIGNMENTS], uint32_t assignments, int64_t amount);

static inline bool has_probe_of(probe_set set, uint32_t assignment)
{
    return assignments_among(set) >> assignment & 1;
}

#endif
