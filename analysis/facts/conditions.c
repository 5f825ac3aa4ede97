#include "analysis/facts/conditions.h"

enum { MAX_DOMINATORS_ASKED = 256 };

static struct condition without_negation(const struct kernel *kernel, struct condition condition)
{
    bool negated;
    value_id predicate = value_split_not(&kernel->values, condition.predicate, &negated);
    return (struct condition){predicate, condition.holds != negated};
}

static void append(const struct kernel *kernel, struct conditions *known, struct condition condition)
{
    if (condition.predicate > TRUE_VALUE && known->count < MAX_CONDITIONS)
        known->items[known->count++] = without_negation(kernel, condition);
}

bool split_conjunction(const struct kernel *kernel, struct condition whole, struct condition parts[2])
{
    const struct value *value = kernel_value(kernel, whole.predicate);
    struct ids inputs = value_inputs(&kernel->values, whole.predicate);
    if (value->kind == (whole.holds ? VALUE_AND : VALUE_OR)) {
        parts[0] = (struct condition){inputs.items[0], whole.holds};
        parts[1] = (struct condition){inputs.items[1], whole.holds};
        return true;
    }
    for (unsigned i = 0; value->kind == VALUE_PHI && inputs.count == 2 && i < 2; i++) {
        block_id join = value->phi.block;
        const block_id *from = kernel->cfg.predecessors[join].items;
        if (inputs.items[i] != (whole.holds ? FALSE_VALUE : TRUE_VALUE) || from[!i] >= join ||
            from[i] != kernel->dominators.tree.parent[join])
            continue;
        parts[0] = edge_condition(kernel, from[i], join);
        parts[0].holds = !parts[0].holds;
        parts[1] = (struct condition){inputs.items[!i], whole.holds};
        return true;
    }
    return false;
}

static void assume(const struct kernel *kernel, struct conditions *known, struct condition condition)
{
    uint32_t next = known->count;
    for (append(kernel, known, condition); next < known->count; next++) {
        struct condition parts[2];
        if (split_conjunction(kernel, known->items[next], parts)) {
            append(kernel, known, parts[0]);
            append(kernel, known, parts[1]);
        }
    }
}

struct condition edge_condition(const struct kernel *kernel, block_id from, block_id to)
{
    struct ids successors = kernel->cfg.successors[from];
    value_id selector = kernel->blocks[from].selector;
    if (successors.count != 2 || successors.items[0] == successors.items[1] || kernel_value(kernel, selector)->bits > 1)
        return (struct condition){NO_VALUE, false};
    return without_negation(kernel, (struct condition){selector, to == successors.items[1]});
}

/* Whether a block is entered from its immediate dominator alone, back edges aside. */
static bool has_one_way_in(const struct kernel *kernel, block_id block)
{
    vec_each (predecessor, &kernel->cfg.predecessors[block])
        if (*predecessor != kernel->dominators.tree.parent[block] &&
            !dominates(&kernel->dominators, block, *predecessor))
            return false;
    return true;
}

struct conditions conditions_at(const struct kernel *kernel, block_id block, value_id guard)
{
    struct conditions known = {0};
    assume(kernel, &known, (struct condition){guard, true});
    for (unsigned asked = 0; block && asked < MAX_DOMINATORS_ASKED && known.count < MAX_CONDITIONS; asked++) {
        block_id parent = kernel->dominators.tree.parent[block];
        if (has_one_way_in(kernel, block))
            assume(kernel, &known, edge_condition(kernel, parent, block));
        block = parent;
    }
    return known;
}

struct conditions conditions_on_edge(const struct kernel *kernel, block_id from, block_id to)
{
    struct conditions known = conditions_at(kernel, from, TRUE_VALUE);
    assume(kernel, &known, edge_condition(kernel, from, to));
    return known;
}

bool conditions_deny(const struct kernel *kernel, const struct conditions *known, struct condition condition)
{
    condition = without_negation(kernel, condition);
    if (condition.predicate <= TRUE_VALUE)
        return condition.predicate == (condition.holds ? FALSE_VALUE : TRUE_VALUE);
    for (uint32_t i = 0; i < known->count; i++)
        if (known->items[i].predicate == condition.predicate)
            return known->items[i].holds != condition.holds;
    return false;
}
