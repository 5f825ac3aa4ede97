/* What a kernel's strides, pitches, array sizes and comparisons say about the block that it expects. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_SHAPE_HINTS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_SHAPE_HINTS_H

#include "analysis/facts/facts.h"

enum axis { AXIS_X, AXIS_Y, AXIS_Z, AXIS_TOTAL, AXIS_COUNT };

struct shape_hints {
    uint8_t votes[AXIS_COUNT][MAX_BLOCK_THREADS + 1]; /* for each extent */
    uint32_t exceeds[AXIS_COUNT];                     /* the code tells apart threads up to this index */
    bool reads[AXIS_TOTAL];
    bool numbers_warps;          /* it divides %tid.x by the size of a warp */
    bool only_ranks[AXIS_TOTAL]; /* it reads this component of %tid only to form a linear rank */
    bool suits_one_warp;         /* it strides by a warp, and synchronises nothing larger */
    bool reads_cluster_axis[AXIS_TOTAL];
    bool reads_cluster_size;
};

/* Whether the kernel has a use for more than one thread along the axis. */
static inline bool uses_axis(const struct shape_hints *hints, enum axis axis)
{
    return hints->reads[axis] && !hints->only_ranks[axis];
}

const struct shape_hints *find_shape_hints(const struct facts *facts);

#endif
