/* Why the driver would not start a launch. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_REFUSAL_H
#define PTXLINT_ANALYSIS_LAUNCH_REFUSAL_H

#include "analysis/launch/draws.h"

enum { DEFAULT_SHARED_LIMIT = 48 << 10 };

enum refusal_kind {
    REFUSAL_NONE,
    REFUSAL_EMPTY,
    REFUSAL_BLOCK_THREADS,
    REFUSAL_BLOCK_DEPTH,
    REFUSAL_MAXNTID,
    REFUSAL_REQNTID,
    REFUSAL_GRID_EXTENT,
    REFUSAL_CLUSTER_SIZE,
    REFUSAL_CLUSTER_MULTIPLE,
    REFUSAL_SHARED_SIZE,
    REFUSAL_SHARED_NOT_RAISED, /* unless another file raises the limit */
};

struct refusal {
    enum refusal_kind kind;
    uint64_t asked, limit;
    symbol_set sources; /* of what is asked */
};

/* The first reason that the constants alone give, or else the first of all. */
struct refusal draw_refusal(const struct draw *draw);

#endif
