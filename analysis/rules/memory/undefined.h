/*
 * Which values are made from a register that was never written. Compilers merge such registers in wherever a path does
 * not need a value, so only those count that are undefined on every path that can lead to the use.
 */
#ifndef PTXLINT_ANALYSIS_RULES_MEMORY_UNDEFINED_H
#define PTXLINT_ANALYSIS_RULES_MEMORY_UNDEFINED_H

#include "analysis/ir/kernel.h"

/* By value, an UNDEFINED value that it is made from, or NO_VALUE. Both are NULL if the kernel reads none. */
struct undefined {
    const value_id *sometimes, *always;
};

struct undefined find_undefined(const struct kernel *kernel);

/* The UNDEFINED value behind `id` whenever a block runs and `guard` holds, or NO_VALUE. */
value_id undefined_at(const struct kernel *kernel, const struct undefined *undefined, value_id id, block_id block,
                      value_id guard);

/* Likewise where only a guarded instruction wrote the register, and no condition has come between that and `block`. */
value_id partly_written(const struct kernel *kernel, const struct undefined *undefined, value_id id, block_id block);

#endif
