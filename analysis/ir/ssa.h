/* SSA construction, and the state that it shares with the lowering of instructions. */
#ifndef PTXLINT_ANALYSIS_IR_SSA_H
#define PTXLINT_ANALYSIS_IR_SSA_H

#include "analysis/ir/slots.h"

/* Fills in the objects, values and ops, and the blocks' phis and selectors. False if it would take too many phis. */
bool build_ssa(struct kernel *kernel, struct watch *watch);

struct renamed {
    uint32_t variable;
    value_id previous;
};

/* The variables are every frame's registers, then the pieces of promoted slots, then the carry flag. */
struct ssa {
    struct kernel *kernel;
    struct values *values;
    struct slots slots;
    uint32_t variable_count;
    uint8_t *bits;
    bool *is_external;
    value_id *current;
    VEC(struct renamed) undo;
};

static inline uint32_t piece_variable(const struct ssa *ssa, uint32_t piece)
{
    return ssa->kernel->register_count + piece;
}

static inline uint32_t carry_variable(const struct ssa *ssa)
{
    return ssa->variable_count - 1;
}

value_id ssa_read(struct ssa *ssa, uint32_t variable);

/* The value is as wide as the variable. */
void ssa_write(struct ssa *ssa, uint32_t variable, value_id value, value_id guard);

#endif
