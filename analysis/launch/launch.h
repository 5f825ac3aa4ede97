/* How a kernel is launched, as far as the user or one draw from the host code says. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_LAUNCH_H
#define PTXLINT_ANALYSIS_LAUNCH_LAUNCH_H

#include "analysis/launch/launch_site.h"
#include "analysis/launch/promise.h"
#include "grammar/ir.h"

/* From this architecture on, the lanes of a warp are scheduled one by one. */
enum { INDEPENDENT_SCHEDULING_ARCH = 70 };

enum { WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024, MAX_CLUSTER_BLOCKS = 16 };

/* The value of a parameter, or of the field at a byte offset in it. */
struct param_value {
    uint32_t index, offset;
    int64_t value;
};

/* The bytes that one copy moves through the tensor map which lies at this place in the parameters. */
struct tensor_box {
    uint32_t index, offset;
    uint32_t bytes;
};

struct launch {
    struct dim3 block, grid, cluster; /* x is 0 where unknown; otherwise no extent is */
    bool repeats_buffer;              /* two pointer parameters are the same buffer */
    bool has_dynamic_shared;
    uint32_t dynamic_shared;
    const struct param_value *params; /* a later one overrides an earlier one */
    uint32_t param_count;
    const struct tensor_box *boxes;
    uint32_t box_count;
    const struct promise *promises; /* a later one for the same buffer overrides an earlier one */
    uint32_t promise_count;
    bool is_block_from_host;
};

enum block_source { BLOCK_FROM_OPTION, BLOCK_FROM_HOST, BLOCK_FROM_DIRECTIVE, BLOCK_INFERRED };

static inline enum block_source given_block_source(const struct launch *launch)
{
    return launch->is_block_from_host ? BLOCK_FROM_HOST : BLOCK_FROM_OPTION;
}

#endif
