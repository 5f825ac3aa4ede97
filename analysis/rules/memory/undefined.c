#include "analysis/rules/memory/undefined.h"

#include "analysis/facts/conditions.h"
#include "analysis/ir/limits.h"
#include "analysis/ir/walk.h"

enum { MAX_EXPRESSION = 48, MAX_FLAG_CONVERSIONS = 4 };

static bool is_unwritten_register(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    return value->kind == VALUE_UNDEFINED && kernel_register(kernel, value->variable);
}

/* A value is undefined if all of its inputs are, or if any is. */
struct dependence_on_inputs {
    struct ids inputs;
    bool needs_all;
};

/* Packing and masking can leave the undefined bits unused, so they need every operand to be undefined. */
static struct dependence_on_inputs inputs_of(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    struct ids inputs = value_inputs(&kernel->values, id);
    switch (value->kind) {
    case VALUE_SELECT: return (struct dependence_on_inputs){{inputs.items + 1, 2}, true};
    case VALUE_PRMT: return (struct dependence_on_inputs){{inputs.items, 2}, true};
    case VALUE_AND:
        return (struct dependence_on_inputs){inputs, kernel_value(kernel, value->args[1])->kind != VALUE_CONSTANT};
    case VALUE_OR:
    case VALUE_PHI:
    case VALUE_CONCAT: return (struct dependence_on_inputs){inputs, true};
    default: break;
    }
    bool packs = value_is_opaque(value) && value_site(kernel, id)->insn->mnemonic->types[0].kind != TYPE_FLOAT;
    return (struct dependence_on_inputs){inputs, packs};
}

static value_id combine(const value_id *sources, struct ids inputs, bool needs_all)
{
    value_id found = NO_VALUE;
    vec_each (input, &inputs) {
        if (!sources[*input] && needs_all)
            return NO_VALUE;
        found = found ? found : sources[*input];
    }
    return found;
}

/* One pass, so what only a back edge brings is left out: the first trip is defined then. */
static value_id *find_sometimes(const struct kernel *kernel, value_id first)
{
    value_id *sources = arena_array(kernel->arena, value_id, kernel->values.count);
    for (value_id id = first; id < kernel->values.count; id++)
        sources[id] = is_unwritten_register(kernel, id) ? id : combine(sources, inputs_of(kernel, id).inputs, false);
    return sources;
}

/* Starts from all that may be undefined and takes away, so a sum that a loop never initialises stays undefined. */
static value_id *find_always(const struct kernel *kernel, const value_id *sometimes, value_id first)
{
    value_id *sources = arena_copy(kernel->arena, sometimes, kernel->values.count, sizeof(value_id));
    for (unsigned pass = 0; pass < MAX_DATAFLOW_PASSES; pass++) {
        bool changed = false;
        for (value_id id = first; id < kernel->values.count; id++) {
            if (!sources[id] || sources[id] == id)
                continue;
            struct dependence_on_inputs rule = inputs_of(kernel, id);
            sources[id] = combine(sources, rule.inputs, rule.needs_all);
            changed |= !sources[id] && kernel->loops.count;
        }
        if (!changed)
            return sources;
    }
    return arena_array(kernel->arena, value_id, kernel->values.count);
}

struct undefined find_undefined(const struct kernel *kernel)
{
    for (value_id id = 0; id < kernel->values.count; id++) {
        if (is_unwritten_register(kernel, id)) {
            const value_id *sometimes = find_sometimes(kernel, id);
            return (struct undefined){sometimes, find_always(kernel, sometimes, id)};
        }
    }
    return (struct undefined){0};
}

struct question {
    const struct kernel *kernel;
    const struct undefined *undefined;
    struct conditions known;
    unsigned fuel;
};

/* Whether the value keeps some low bits of its operand. If so, `mask` loses the others. */
static bool narrows(const struct kernel *kernel, value_id id, uint64_t *mask)
{
    const struct value *value = kernel_value(kernel, id);
    const struct value *b = kernel_value(kernel, value_is_operation(value) ? value->args[1] : NO_VALUE);
    if (value->kind == VALUE_AND && b->kind == VALUE_CONSTANT)
        *mask &= b->number;
    else if (value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || (value->kind == VALUE_EXTRACT && !b->number))
        *mask &= bit_mask(value->bits);
    else
        return false;
    return true;
}

/* Whether a known condition tests a flag, such as `is_valid`, that has the wrong value on one way into a block. */
static bool flag_denies(const struct question *question, block_id block, uint32_t way)
{
    const struct kernel *kernel = question->kernel;
    vec_each (condition, &question->known) {
        const struct value *test = kernel_value(kernel, condition->predicate);
        bool compares = test->kind == VALUE_EQ && kernel_value(kernel, test->args[1])->kind == VALUE_CONSTANT;
        value_id flag = compares ? test->args[0] : condition->predicate;
        uint64_t mask = UINT64_MAX;
        for (unsigned step = 0; step < MAX_FLAG_CONVERSIONS && narrows(kernel, flag, &mask); step++)
            flag = kernel_value(kernel, flag)->args[0];
        if (kernel_value(kernel, flag)->kind != VALUE_PHI || kernel_value(kernel, flag)->phi.block != block)
            continue;
        const struct value *input = kernel_value(kernel, value_inputs(&kernel->values, flag).items[way]);
        uint64_t wanted = compares ? kernel_value(kernel, test->args[1])->number : 1;
        if (input->kind == VALUE_CONSTANT && ((input->number & mask) == wanted) != condition->holds)
            return true;
    }
    return false;
}

/* Whether the known conditions let a select or a phi choose the given one of its inputs. */
static bool can_choose(const struct question *question, const struct value *value, uint32_t input)
{
    const struct kernel *kernel = question->kernel;
    if (value->kind == VALUE_SELECT)
        return !conditions_deny(kernel, &question->known, (struct condition){value->args[0], input == 0});
    if (value->kind != VALUE_PHI)
        return true;
    if (flag_denies(question, value->phi.block, input))
        return false;
    block_id to = value->phi.block, from = kernel->cfg.predecessors[to].items[input];
    for (unsigned step = 0; step < MAX_EXPRESSION; step++) {
        if (conditions_deny(kernel, &question->known, edge_condition(kernel, from, to)))
            return false;
        if (kernel->cfg.predecessors[from].count != 1)
            break;
        to = from;
        from = kernel->cfg.predecessors[from].items[0];
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static value_id undefined_given(struct question *question, value_id id)
{
    const struct undefined *undefined = question->undefined;
    /* The conditions are about this trip, and say nothing of what an earlier one left. */
    if (undefined->always[id] || !undefined->sometimes[id] || carrying_loop(question->kernel, id) || !question->fuel)
        return undefined->always[id];
    question->fuel--;
    struct dependence_on_inputs rule = inputs_of(question->kernel, id);
    value_id found = NO_VALUE;
    for (uint32_t i = 0; i < rule.inputs.count && (rule.needs_all || !found); i++) {
        if (i == MAX_EXPRESSION)
            return NO_VALUE;
        if (!can_choose(question, kernel_value(question->kernel, id), i))
            continue;
        found = undefined_given(question, rule.inputs.items[i]);
        if (!found && rule.needs_all)
            return NO_VALUE;
    }
    return found;
}

value_id undefined_at(const struct kernel *kernel, const struct undefined *undefined, value_id id, block_id block,
                      value_id guard)
{
    if (!undefined->sometimes[id] || guard == FALSE_VALUE)
        return NO_VALUE;
    struct question question = {kernel, undefined, conditions_at(kernel, block, guard), MAX_EXPRESSION};
    return undefined_given(&question, id);
}

/* What a guarded write leaves of an undefined register, unless the guard is known to hold in `block`. */
static value_id left_by_guard(const struct kernel *kernel, const struct undefined *undefined, value_id id,
                              block_id block)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind != VALUE_SELECT || value_site(kernel, id)->insn->guard == NO_GUARD)
        return NO_VALUE;
    struct conditions known = conditions_at(kernel, block, TRUE_VALUE);
    bool on_true = undefined->always[value->args[1]];
    if (conditions_deny(kernel, &known, (struct condition){value->args[0], on_true}))
        return NO_VALUE;
    return undefined->always[value->args[on_true ? 1 : 2]];
}

value_id partly_written(const struct kernel *kernel, const struct undefined *undefined, value_id id, block_id block)
{
    if (!undefined->sometimes[id])
        return NO_VALUE;
    struct range sites = kernel->blocks[block].sites;
    bool is_unconditional = !kernel->controllers[block].count;
    struct walk walk;
    walk_start(&walk, id);
    walk_each (part, &walk) {
        bool is_here = kernel_value(kernel, part)->site - sites.first < sites.count;
        value_id source = is_here || is_unconditional ? left_by_guard(kernel, undefined, part, block) : NO_VALUE;
        if (source)
            return source;
        struct dependence_on_inputs rule = inputs_of(kernel, part);
        if (!rule.needs_all && undefined->sometimes[part])
            walk_add_all(&walk, rule.inputs);
    }
    return NO_VALUE;
}
