#include "analysis/facts/grid.h"

#include "analysis/facts/linear.h"

enum { ANY_AXIS = 7, PASSES = 2 };

static axis_set axes_of_special(const struct facts *facts, value_id id)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (value->kind != VALUE_SPECIAL || !(depends_on(facts, id) & DEPENDS_ON_CTAID))
        return 0;
    return value->special.which == SPECIAL_CLUSTER_CTARANK ? 1 : (1U << value->special.component) & ANY_AXIS;
}

static axis_set axes_of_inputs(const struct facts *facts, const axis_set *of_value, value_id id)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    const struct op *op = value_op(kernel, id);
    struct ids inputs = op ? op->inputs : value_inputs(&kernel->values, id);
    axis_set set = 0;
    vec_each (input, &inputs)
        set |= of_value[*input];
    if (value->kind == VALUE_PHI)
        set |= of_value[kernel->blocks[kernel->dominators.tree.parent[value->phi.block]].selector];
    return set;
}

struct grid find_grid(const struct facts *facts, const struct launch *launch)
{
    const struct kernel *kernel = facts->kernel;
    struct dim3 given = launch->grid;
    struct grid grid = {(axis_set)((given.x > 1) | (given.y > 1) << 1 | (given.z > 1) << 2)};
    for (value_id id = 0; id < kernel->values.count && !given.x; id++) {
        const struct value *value = kernel_value(kernel, id);
        grid.axes |= axes_of_special(facts, id);
        if (value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_NCTAID)
            grid.optional |= (1U << value->special.component) & ANY_AXIS;
    }
    if (__builtin_popcount(grid.axes) < 2)
        return grid;

    axis_set *of_value = arena_array(kernel->arena, axis_set, kernel->values.count);
    for (unsigned pass = 0; pass < PASSES; pass++)
        for (value_id id = 0; id < kernel->values.count; id++)
            if (depends_on(facts, id) & DEPENDS_ON_CTAID)
                of_value[id] = axes_of_special(facts, id) | axes_of_inputs(facts, of_value, id);
    grid.of_value = of_value;
    return grid;
}

static bool is_special(const struct value *value, enum special special)
{
    return value->kind == VALUE_SPECIAL && value->special.which == special;
}

static bool is_index_along(const struct value *value, axis_set axis)
{
    return is_special(value, SPECIAL_CTAID) && 1U << value->special.component == axis;
}

/* Whether the term counts blocks, and the threads add to it nothing or their place within a block's share. */
static bool steps_over_threads(const struct kernel *kernel, const struct term *by_cta, const struct term *by_thread,
                               axis_set axis)
{
    const struct value *value = kernel_value(kernel, by_cta->value);
    if (!by_thread || value->kind != VALUE_MUL)
        return !by_thread && is_index_along(value, axis);
    bool index_is_first = is_index_along(kernel_value(kernel, value->args[0]), axis);
    const struct value *index = kernel_value(kernel, value->args[!index_is_first]);
    const struct value *extent = kernel_value(kernel, value->args[index_is_first]);
    const struct value *thread = kernel_value(kernel, by_thread->value);
    return is_index_along(index, axis) && is_special(extent, SPECIAL_NTID) && is_special(thread, SPECIAL_TID) &&
           thread->special.component == extent->special.component && by_thread->factor == by_cta->factor;
}

static bool separates(const struct facts *facts, const struct grid *grid, const struct linear *form, uint32_t size,
                      axis_set axis)
{
    const struct term *by_cta = NULL, *by_thread = NULL;
    for (const struct term *term = form->terms; term < form->terms + form->count; term++) {
        dependence_set set = depends_on(facts, term->value);
        bool is_by_cta = set & DEPENDS_ON_CTAID && !(idle_axes(grid, term->value) & axis);
        const struct term **role = is_by_cta ? &by_cta : set & IN_CTA ? &by_thread : NULL;
        bool is_fixed = !kernel_value(facts->kernel, term->value)->anchor;
        if (!is_fixed || (role ? *role != NULL : set & DEPENDS_ON_BLOCK && !(set & DEPENDS_ON_CTAID)))
            return false;
        if (role)
            *role = term;
    }
    return by_cta && by_cta->factor >= size && by_cta->factor <= INT16_MAX &&
           steps_over_threads(facts->kernel, by_cta, by_thread, axis);
}

axis_set separating_axes(const struct facts *facts, const struct grid *grid, value_id address, uint32_t size)
{
    struct linear form = linear_form(facts->kernel, address);
    axis_set set = 0;
    for (axis_set axis = 1; axis & ANY_AXIS; axis <<= 1)
        set |= grid->axes & axis && separates(facts, grid, &form, size, axis) ? axis : 0;
    return set;
}
