/*
 * Which threads agree on a value, and on running a block, whatever the launch. It errs toward disagreement: the engine,
 * which knows the shape, decides the likes of `tid.x / 32 == 0`.
 */
#ifndef PTXLINT_ANALYSIS_FACTS_UNIFORMITY_H
#define PTXLINT_ANALYSIS_FACTS_UNIFORMITY_H

#include "analysis/facts/intervals.h"

/* What a value depends on, through its operands or through the branches that chose it. */
enum dependence {
    DEPENDS_ON_BLOCK = 1 << 0, /* it may differ between the blocks of a grid */
    DEPENDS_ON_WARP = 1 << 1,  /* between the warps of a block */
    DEPENDS_ON_LANE = 1 << 2,  /* between the lanes of a warp */
    DEPENDS_ON_CTAID = 1 << 3,
    DEPENDS_ON_PARAMETER = 1 << 4, /* the size of the grid counts as one */
    DEPENDS_ON_MEMORY = 1 << 5,
    DEPENDS_ON_OPAQUE = 1 << 6, /* floating-point arithmetic, or whatever else is not modelled; by operands only */
};
typedef uint8_t dependence_set;

/* What the host or the data decide, so that another run may decide it otherwise. */
enum { STEERABLE = DEPENDS_ON_PARAMETER | DEPENDS_ON_MEMORY | DEPENDS_ON_CTAID | DEPENDS_ON_OPAQUE };

/* What makes a value differ between the threads of a block. */
enum { IN_CTA = DEPENDS_ON_WARP | DEPENDS_ON_LANE };

enum uniformity { UNIFORM_IN_GRID, UNIFORM_IN_BLOCK, UNIFORM_IN_WARP, PER_THREAD };

struct dependences {
    const dependence_set *of_value;
    const dependence_set *of_block; /* of whether it runs */
};

struct dependences find_dependences(const struct kernel *kernel, const struct accesses *accesses,
                                    const struct intervals *intervals);

static inline enum uniformity uniformity_of(dependence_set set)
{
    if (set & DEPENDS_ON_LANE)
        return PER_THREAD;
    return set & DEPENDS_ON_WARP ? UNIFORM_IN_WARP : set & DEPENDS_ON_BLOCK ? UNIFORM_IN_BLOCK : UNIFORM_IN_GRID;
}

/* Of whether an op runs. */
static inline dependence_set op_dependences(const struct dependences *dependences, const struct op *op)
{
    return dependences->of_block[op->block] | dependences->of_value[op->guard];
}

/* The special register or the result from which a value has the given dependence; NO_VALUE if only a branch gave it. */
value_id dependence_source(const struct kernel *kernel, const struct dependences *dependences, value_id value,
                           dependence_set wanted);

#endif
