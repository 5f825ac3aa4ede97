#include "analysis/facts/demand.h"

#include "analysis/facts/uses.h"
#include "analysis/ir/walk.h"

/* Leaves in `made` the results and all that is computed from them. False if a branch or a phi takes any. */
static bool find_offspring(const struct facts *facts, const struct op *load, struct walk *made)
{
    const struct uses *uses = uses_of(facts);
    walk_start(made, load->results.first);
    for (uint32_t i = 1; i < load->results.count; i++)
        walk_add(made, load->results.first + i);
    walk_each (id, made) {
        if (uses->fate[id] & USE_DECIDES ||
            (value_op(facts->kernel, id) != load && !value_is_operation(kernel_value(facts->kernel, id))))
            return false;
        walk_add_all(made, uses->users[id]);
    }
    return !made->truncated;
}

static bool reads_any(const struct op *op, const struct walk *values)
{
    vec_each (input, &op->inputs)
        if (walk_has(values, *input))
            return true;
    return false;
}

static bool holds_among(const struct conditions *known, struct condition condition)
{
    vec_each (each, known)
        if (each->predicate == condition.predicate && each->holds == condition.holds)
            return true;
    return false;
}

static bool is_known_before(const struct kernel *kernel, value_id predicate, const struct op *op)
{
    const struct op *source = value_op(kernel, kernel_value(kernel, predicate)->anchor);
    return dominates(&kernel->dominators, value_block(kernel, predicate), op->block) && (!source || source < op);
}

static bool tells_lanes_apart(const struct facts *facts, value_id predicate, const struct op *load)
{
    return is_known_before(facts->kernel, predicate, load) && depends_on(facts, predicate) & DEPENDS_ON_LANE;
}

/* The condition under which a select takes the loaded value, if nothing else does. */
static struct condition demand_of_select(const struct facts *facts, const struct op *load)
{
    const struct uses *uses = uses_of(facts);
    value_id loaded = load->results.first;
    if (load->results.count != 1 || uses->users[loaded].count != 1 || uses->fate[loaded] & USE_DECIDES)
        return (struct condition){0};
    const struct value *user = kernel_value(facts->kernel, uses->users[loaded].items[0]);
    if (user->kind != VALUE_SELECT || !tells_lanes_apart(facts, user->args[0], load))
        return (struct condition){0};
    struct walk alone;
    walk_start(&alone, loaded);
    for (const struct op *op = load + 1; op < facts->kernel->ops.items + facts->kernel->ops.count; op++)
        if (reads_any(op, &alone))
            return (struct condition){0};
    return (struct condition){user->args[0], user->args[1] == loaded};
}

struct condition demand_for(const struct facts *facts, const struct op *load)
{
    const struct kernel *kernel = facts->kernel;
    struct condition selected = demand_of_select(facts, load);
    struct walk made;
    if (selected.predicate || !load->results.count || !find_offspring(facts, load, &made))
        return selected;
    struct conditions common = {.count = 0};
    bool is_first = true;
    for (const struct op *op = load + 1; op < kernel->ops.items + kernel->ops.count && (is_first || common.count);
         op++) {
        if (!reads_any(op, &made))
            continue;
        struct conditions here = conditions_at(kernel, op->block, op->guard), before = is_first ? here : common;
        common.count = 0;
        vec_each (condition, &before)
            if (holds_among(&here, *condition) && tells_lanes_apart(facts, condition->predicate, load))
                common.items[common.count++] = *condition;
        is_first = false;
    }
    return common.count ? common.items[0] : (struct condition){0};
}
