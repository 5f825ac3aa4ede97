/* A draw in the making. It changes one symbol at a time, for as long as that leaves less unmet. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_DRAWER_H
#define PTXLINT_ANALYSIS_LAUNCH_DRAWER_H

#include "analysis/launch/draws.h"

enum { LARGEST_UNIT = 1 << 16 };

struct goal {
    expr_id id;
    uint64_t value;
};

struct drawer {
    struct arena *arena;
    const struct binding *binding;
    const struct exprs *exprs;
    int64_t *budget;
    VEC(struct goal) goals;
    symbol_set *all_sources; /* by expression, the tests and both arms of each choice included */
    symbol_set in_block;
    uint64_t unit;

    struct draw draw; /* its arrays are the ones below */
    uint64_t *symbols, *values;
    symbol_set *sources, *tested;
    uint32_t (*costs)[2]; /* by condition: how many comparisons must change for it to be false, and true */
    bool is_too_large;
    symbol_set blamed; /* for what is unmet */
};

static inline symbol_set symbol_bit(uint64_t index)
{
    return UINT64_C(1) << (index < 63 ? index : 63);
}

/* Brings the draw up to date with the symbols. */
void drawer_evaluate(struct drawer *drawer);

/* Returns whether the condition and the goals are then met, in a launch that can start. */
bool drawer_repair(struct drawer *drawer);

#endif
