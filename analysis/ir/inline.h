/* Joins the CFGs of a kernel and of all that it calls into one. */
#ifndef PTXLINT_ANALYSIS_IR_INLINE_H
#define PTXLINT_ANALYSIS_IR_INLINE_H

#include "analysis/ir/kernel.h"

/* Fills in the frames, sites, blocks, CFG and loops. A recursive call, or one past the budget, stays a call. */
void inline_calls(struct kernel *kernel);

/* What a call that stays a call does: UNKNOWN, unless the platform's ABI defines its callee. */
enum effect abi_effect(const struct call *call);

/* The same, but a callee that does not return is taken to trap. */
enum effect call_effect(const struct call *call);

#endif
