/* A launch site as one kernel sees it, together with all that the user says. Whatever is 0 is unknown. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_BINDING_H
#define PTXLINT_ANALYSIS_LAUNCH_BINDING_H

#include "analysis/launch/launch.h"
#include "analysis/launch/launch_site.h"

/* A parameter, or a field of one, that the kernel reads. */
struct param_use {
    uint32_t index, offset;
    unsigned bits;
    bool steers; /* it feeds an address or a branch */
};

/* What a kernel takes from its launch. */
struct signature {
    const struct function *function;
    VEC(struct param_use) uses;
    bool reads_thread_axis[AXES], reads_block_axis[AXES];
};

struct bound_param {
    struct param_use use;
    expr_id value;        /* the number, or how far a pointer is into its buffer */
    expr_id buffer_bytes; /* only a pointer has it; no bytes mean that it is not known after all */
    const char *name;
    struct host_place allocated_at;
    uint32_t allocation; /* as in the site */
};

struct bound_box {
    uint32_t index, offset;
    expr_id bytes;
};

struct binding {
    const struct signature *signature;
    const struct launch_site *site; /* NULL if the user alone speaks */
    struct exprs exprs;
    expr_id condition; /* never 0 */
    expr_id block[AXES], grid[AXES], cluster[AXES], dynamic_shared;
    struct bound_param *params; /* one for each use */
    VEC(struct bound_box) boxes;
};

/* What becomes of a part that both the host code and the user give. */
enum precedence { USER_NARROWS_SITE, USER_OVERRIDES_SITE };

const struct binding *binding_make(struct arena *arena, const struct signature *signature,
                                   const struct launch_site *site, const struct launch *given,
                                   enum precedence precedence);

/* Whether some pointer may be past the start of its buffer. */
bool binding_has_offset(const struct binding *binding);

/* Whether two pointers are into one buffer. */
bool binding_repeats_buffer(const struct binding *binding);

/* The site's arguments by parameter, less those that the kernel does not have. */
struct launch_site site_for_kernel(struct arena *arena, const struct launch_site *site, const struct function *kernel);

#endif
