/* The values of the thread that is being traced. */
#ifndef PTXLINT_ANALYSIS_RULES_LAUNCH_TRACED_H
#define PTXLINT_ANALYSIS_RULES_LAUNCH_TRACED_H

#include "analysis/rules/launch/tracer.h"

/* Computed on demand, and kept until the block from which it is available is entered again. */
struct traced traced_value(struct tracer *tracer, value_id wanted);

struct traced traced_number(uint64_t number, unsigned bits);

#endif
