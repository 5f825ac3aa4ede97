#include "analysis/rules/launch/steering.h"

typedef VEC(value_id) value_list;

static bool *closure(const struct kernel *kernel, value_list work, bool through_ops)
{
    bool *marks = arena_array(kernel->arena, bool, kernel->values.count);
    while (work.count) {
        value_id id = vec_pop(&work);
        if (marks[id] || id == NO_VALUE)
            continue;
        marks[id] = true;
        const struct op *op = through_ops ? value_op(kernel, id) : NULL;
        struct ids inputs = op ? op->inputs : value_inputs(&kernel->values, id);
        vec_each (input, &inputs)
            if (!marks[*input])
                vec_push(kernel->arena, &work, *input);
    }
    return marks;
}

const bool *values_behind(const struct kernel *kernel, const value_id *roots, uint32_t count)
{
    return closure(kernel, (value_list){arena_copy(kernel->arena, roots, count, sizeof *roots), count, count}, false);
}

/* With `is_all`, what the engine looks at too: every address, and all that an op of synchronisation takes. */
static bool *find_steering(const struct facts *facts, bool is_all)
{
    const struct kernel *kernel = facts->kernel;
    value_list roots = {0};
    for (block_id block = 0; block < kernel->cfg.count; block++)
        vec_push(kernel->arena, &roots, kernel->blocks[block].selector);
    for (const struct access *access = facts->accesses.items; access < facts->accesses.items + facts->accesses.count;
         access++) {
        if (is_all || is_plain_global(access)) {
            vec_push(kernel->arena, &roots, access->address);
            vec_push(kernel->arena, &roots, access->extent);
            vec_push(kernel->arena, &roots, access->op->guard);
        }
    }
    vec_each (op, &kernel->ops) {
        if (!is_all || op->effect == EFFECT_LOAD || op->effect == EFFECT_STORE)
            continue;
        vec_push(kernel->arena, &roots, op->guard);
        vec_each (input, &op->inputs)
            if (!kernel_value(kernel, *input)->is_float)
                vec_push(kernel->arena, &roots, *input);
    }
    return closure(kernel, roots, is_all);
}

const struct launch_use *find_launch_use(const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    struct launch_use *use = arena_new(kernel->arena, struct launch_use);
    uint32_t *use_of_value = arena_array(kernel->arena, uint32_t, kernel->values.count);
    *use = (struct launch_use){facts, {kernel->function}, use_of_value, find_steering(facts, false)};
    const bool *steers = find_steering(facts, true);
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        if (value->kind == VALUE_PARAM) {
            use_of_value[id] = use->signature.uses.count;
            vec_push(kernel->arena, &use->signature.uses,
                     (struct param_use){value->param.index, value->param.offset, value->bits, steers[id]});
        } else if (value->kind == VALUE_SPECIAL && value->special.component < AXES) {
            enum special which = (enum special)value->special.which;
            use->signature.reads_thread_axis[value->special.component] |= which == SPECIAL_TID;
            use->signature.reads_block_axis[value->special.component] |= which == SPECIAL_CTAID;
            use->reads_grid_axis[value->special.component] |= which == SPECIAL_NCTAID || which == SPECIAL_NCLUSTERID;
        }
    }
    return use;
}
