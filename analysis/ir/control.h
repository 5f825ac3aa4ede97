/* Post-dominators and control dependence. */
#ifndef PTXLINT_ANALYSIS_IR_CONTROL_H
#define PTXLINT_ANALYSIS_IR_CONTROL_H

#include "analysis/ir/kernel.h"

/* Fills in `doomed`, `post_dominators` and `controllers`. False if there would be too many controllers. */
bool find_control_dependence(struct kernel *kernel);

/* The blocks whose branch decides whether `block` runs, directly or through others. The nearest come first. */
struct ids all_controllers(const struct kernel *kernel, block_id block);

/* By block: those that the edges lead to from the marked ones, with these. The result takes the place of `marked`. */
const bool *spread_along(const struct kernel *kernel, const struct ids *edges, bool *marked);

/* The same from the blocks that hold an op of this kind. */
const bool *reached_from(const struct kernel *kernel, enum opcode opcode, const struct ids *edges);

/* Whether its branch is an assertion: one way leads only to a trap. */
bool can_trap(const struct kernel *kernel, block_id block);

#endif
