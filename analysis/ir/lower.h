/* Turns instructions into values and ops. */
#ifndef PTXLINT_ANALYSIS_IR_LOWER_H
#define PTXLINT_ANALYSIS_IR_LOWER_H

#include "analysis/ir/ssa.h"

void lower_block(struct ssa *ssa, block_id block, struct watch *watch);

#endif
