/* The values of a kernel that decide where its threads go and what they touch, and the parameters behind them. */
#ifndef PTXLINT_ANALYSIS_RULES_LAUNCH_STEERING_H
#define PTXLINT_ANALYSIS_RULES_LAUNCH_STEERING_H

#include "analysis/facts/facts.h"
#include "analysis/launch/binding.h"

struct launch_use {
    const struct facts *facts;
    struct signature signature;
    const uint32_t *use_of_value; /* for a PARAM, its index in the signature */
    const bool *places;           /* by value: a branch or an access to global memory is computed from it */
    bool reads_grid_axis[AXES];
};

const struct launch_use *find_launch_use(const struct facts *facts);

/* By value: whether any of the roots is computed from it, through phis but not through memory. */
const bool *values_behind(const struct kernel *kernel, const value_id *roots, uint32_t count);

static inline bool is_plain_global(const struct access *access)
{
    return (access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC) && access->footprint == FOOTPRINT_PLAIN;
}

#endif
