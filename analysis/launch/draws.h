/* A few telling values for the symbols of a binding, each set of which meets its condition and can be launched. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_DRAWS_H
#define PTXLINT_ANALYSIS_LAUNCH_DRAWS_H

#include "analysis/launch/binding.h"

/* Bit i stands for symbol i, and the last bit for all from there on. */
typedef uint64_t symbol_set;

enum draw_style {
    DRAW_ROUND,   /* equal, and multiples of all that the host divides by */
    DRAW_RISING,  /* ragged, and each larger than the last */
    DRAW_FALLING, /* ragged, and each smaller */
    DRAW_SMALL,
    DRAW_STYLES
};

struct draw {
    const struct binding *binding;
    enum draw_style style;
    const uint64_t *symbols;
    const uint64_t *values;    /* by expression */
    const symbol_set *sources; /* by expression: the symbols in it, with each choice taken as this draw takes it */
    symbol_set opaque;
    uint32_t unit;  /* what round values are multiples of */
    bool is_shrunk; /* a product of ordinary values would be too large, so these are too small to be round */

    /* Its choices rest on several opaque symbols, so the host may never make them together. */
    bool has_doubtful_block, has_doubtful_part;
};

/*
 * The draws in which the host's choices come to the same constants, as `n < 512 ? 64 : 256` comes to 64. A fault
 * that all of them have does not rest on the values drawn.
 */
struct variant {
    uint64_t key;
    VEC(struct draw) draws;
};

typedef VEC(struct variant) variant_list;

/* Empty if no values were found. `budget` counts down the expressions evaluated. */
variant_list draw_variants(struct arena *arena, const struct binding *binding, int64_t *budget);

/* Looks for a draw with these values of the parameters. */
bool draw_with_params(struct arena *arena, const struct draw *near, const struct param_value *params, uint32_t count,
                      int64_t *budget, struct draw *draw);

/* Any values at all, for a binding whose condition could not be met. Only its plain constants mean something. */
struct draw draw_unchecked(struct arena *arena, const struct binding *binding);

/* What a size is divided by on its way into the expression, or else the draw's own unit. */
uint32_t draw_unit_of(const struct draw *draw, expr_id id);

static inline bool draw_fixes(const struct draw *draw, expr_id id)
{
    return id && !draw->sources[id];
}

static inline int64_t draw_number(const struct draw *draw, expr_id id)
{
    return as_signed(draw->values[id], expr_at(&draw->binding->exprs, id).bits);
}

static inline struct dim3 draw_shape(const struct draw *draw, const expr_id shape[AXES])
{
    return (struct dim3){(uint32_t)draw->values[shape[0]], (uint32_t)draw->values[shape[1]],
                         (uint32_t)draw->values[shape[2]]};
}

static inline symbol_set shape_sources(const struct draw *draw, const expr_id shape[AXES])
{
    return draw->sources[shape[0]] | draw->sources[shape[1]] | draw->sources[shape[2]];
}

#endif
