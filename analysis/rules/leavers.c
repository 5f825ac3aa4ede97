#include "analysis/rules/leavers.h"

bool only_leaves(const struct kernel *kernel, const struct fault *fault)
{
    if (!fault->other)
        return true;
    /* The compiler may have given the leavers their own copy of the code that follows the barrier. */
    struct search after = graph_search(kernel->arena, &kernel->cfg, fault->op->block);
    vec_each (op, &kernel->ops)
        if (after.number[op->block] != NO_NODE && op->effect == fault->other->effect &&
            on_one_line(kernel->module, op->site->insn, fault->other->site->insn))
            return false;
    return true;
}

bool is_skipped(const struct kernel *kernel, const struct fault *fault)
{
    return fault->kind == FAULT_BARRIER_SKIPPED ||
           (fault->kind == FAULT_BARRIER_AFTER_EXIT && !only_leaves(kernel, fault));
}
