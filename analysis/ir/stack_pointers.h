/* A flow-insensitive points-to analysis of `.param` and `.local` memory, which runs before there is SSA. */
#ifndef PTXLINT_ANALYSIS_IR_STACK_POINTERS_H
#define PTXLINT_ANALYSIS_IR_STACK_POINTERS_H

#include "analysis/ir/slots.h"

/* For each site, the slot that it loads or stores, if that is fixed and nothing can reach the slot in another way. */
struct slot *resolve_stack_accesses(struct slots *slots);

#endif
