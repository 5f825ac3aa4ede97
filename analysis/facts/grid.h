/* Along which axes the grid extends, and which of them a value follows. */
#ifndef PTXLINT_ANALYSIS_FACTS_GRID_H
#define PTXLINT_ANALYSIS_FACTS_GRID_H

#include "analysis/facts/facts.h"

/* A bit for each of x, y and z. */
typedef uint8_t axis_set;

struct grid {
    axis_set axes;            /* as the launch says, or else those on which the kernel asks for its place */
    axis_set optional;        /* those whose extent the kernel adapts to, and which the host may therefore leave at 1 */
    const axis_set *of_value; /* NULL unless there are several */
};

struct grid find_grid(const struct facts *facts, const struct launch *launch);

/* The axes along which blocks agree on a value, in a grid that has others. */
static inline axis_set idle_axes(const struct grid *grid, value_id value)
{
    return grid->of_value ? grid->axes & (axis_set)~grid->of_value[value] : 0;
}

/*
 * The axes along which no two blocks get the same `size` bytes from an address, as in `p[blockIdx.x]` and
 * `p[blockIdx.x * blockDim.x + threadIdx.x]`.
 */
axis_set separating_axes(const struct facts *facts, const struct grid *grid, value_id address, uint32_t size);

#endif
