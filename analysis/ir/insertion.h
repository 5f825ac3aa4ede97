/* A copy of a kernel with one more instruction at a line of its source, to see what that would change. */
#ifndef PTXLINT_ANALYSIS_IR_INSERTION_H
#define PTXLINT_ANALYSIS_IR_INSERTION_H

#include "analysis/ir/kernel.h"

/* A line on the way to an instruction, and one side of it. */
struct insertion {
    const struct site *site;
    uint32_t depth; /* 0 for the kernel's own line, 1 for the one that it calls, and so on */
    bool is_after;
};

/* How many lines lead to the instruction, its own included. Without `.loc`, each instruction is a line. */
uint32_t site_depth(const struct module *module, const struct site *site);

/* How many of those two instructions have in common, from the kernel's own line on. */
uint32_t shared_depth(const struct module *module, const struct site *a, const struct site *b);

/*
 * The kernel's function, with `insn` beside each copy that the compiler has made of the line, and under that line's
 * guard. `site` must be one of the kernel's. The other instructions keep their offsets.
 */
const struct function *function_with(struct arena *arena, const struct kernel *kernel, struct insertion where,
                                     struct insn insn);

#endif
