/*
 * The least and the greatest offset that an access can have in its buffer, over a whole launch and whatever is loaded.
 * Where that fits, no thread need be followed. It errs toward wide answers.
 */
#ifndef PTXLINT_ANALYSIS_RULES_LAUNCH_HULLS_H
#define PTXLINT_ANALYSIS_RULES_LAUNCH_HULLS_H

#include "analysis/rules/launch/tracer.h"

/* `blocks` are those of the grid. The access's root is a parameter. The work counts among the tracer's steps. */
bool stays_in_buffer(struct tracer *tracer, const uint32_t blocks[AXES], const struct access *access, int64_t bytes);

#endif
