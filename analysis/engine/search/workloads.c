#include "analysis/engine/search/workloads.h"

#include "analysis/engine/search/guards.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

static bool is_wait(const struct op *op)
{
    return op_opcode(op) == OP_MBARRIER_TRY_WAIT || op_opcode(op) == OP_MBARRIER_TEST_WAIT;
}

static const struct loop *working_loop(const struct subject *subject, const struct op *op)
{
    const struct loop *loop = block_loop(subject->kernel, op->block);
    return loop && traits_of(subject, loop)->polls ? loop->parent : loop;
}

input_set inputs_of_last_waits(const struct subject *subject)
{
    const struct kernel *kernel = subject->kernel;
    struct map is_later = {0}; /* by mbarrier, with NO_VALUE for the fence */
    bool has_later_copy = false;
    input_set set = 0;
    for (uint32_t i = kernel->ops.count; i-- > 0;) {
        const struct op *op = &kernel->ops.items[i];
        const struct loop *loop = working_loop(subject, op);
        has_later_copy |= !loop && (op->effect == EFFECT_ASYNC_COPY || op->effect == EFFECT_ASYNC_MATRIX);
        if (!is_wait(op) && (op_opcode(op) != OP_FENCE_PROXY || !has_later_copy))
            continue;
        value_id mbarrier = op_operand(op, 1);
        bool is_last = !(*map_slot(kernel->arena, &is_later, mbarrier))++;
        if (is_last && loop && !changes_in(kernel, mbarrier, loop) && !changes_in(kernel, op_operand(op, 2), loop))
            set |= inputs_of_trips(subject, loop);
    }
    return set;
}

bool does_data_skip_waits(const struct subject *subject, const struct outcome *outcome)
{
    vec_each (op, &subject->kernel->ops) {
        if ((!is_wait(op) && op_opcode(op) != OP_MBARRIER_ARRIVE) || !working_loop(subject, op))
            continue;
        struct ids controllers = all_controllers(subject->kernel, op->block);
        vec_each (block, &controllers)
            if ((outcome->branch_origins[*block] & (FROM_DATA | FROM_STAND_IN)) == FROM_DATA &&
                loop_contains(working_loop(subject, op), *block))
                return true;
    }
    return false;
}

input_set inputs_of_rings(const struct subject *subject)
{
    input_set set = 0;
    vec_each (loop, &subject->kernel->loops) {
        if (!traits_of(subject, loop)->is_ring)
            continue;
        input_set own = inputs_of_exits(subject, loop);
        for (const struct loop *outer = loop->parent; outer; outer = outer->parent)
            own = own & ~inputs_of_exits(subject, outer) ? own & ~inputs_of_exits(subject, outer) : own;
        set |= own;
    }
    return set & free_numbers(&subject->inputs);
}

input_set inputs_of_last_stages(const struct subject *subject)
{
    block_id last = 0;
    vec_each (access, &subject->facts->accesses)
        if (may_be_shared(access) && subject->agenda.checks[op_id(subject->kernel, access->op)] & CHECK_RACES)
            last = access->op->block;
    input_set set = 0;
    vec_each (loop, &subject->kernel->loops)
        set |= traits_of(subject, loop)->is_ring && loop->last < last ? inputs_of_exits(subject, loop) : 0;
    return set & inputs_of_rings(subject);
}

int64_t shortfall_of_rings(const struct outcome *outcome, bool has_targets)
{
    enum { ROUNDS = 3, PAST_PROLOGUE = 5, LARGEST = 9 };
    if (!outcome->phases || outcome->phases >= (ROUNDS - 1) * outcome->mbarriers)
        return outcome->phases && has_targets ? PAST_PROLOGUE : 1;
    uint32_t factor = (ROUNDS * outcome->mbarriers / outcome->phases) | 1;
    factor = has_targets && factor < PAST_PROLOGUE ? PAST_PROLOGUE : factor;
    return factor < LARGEST ? factor : LARGEST;
}
