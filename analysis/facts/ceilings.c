#include "analysis/facts/ceilings.h"

#include "analysis/facts/conditions.h"
#include "analysis/facts/indices.h"
#include "analysis/facts/linear.h"
#include "analysis/ir/walk.h"

/* The top of `min(i, 100)`, with or without a `max` around it; or 0. */
static int64_t top_of_clamp(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_MAX_S && kernel_value(kernel, value->args[1])->kind == VALUE_CONSTANT)
        value = kernel_value(kernel, before_resizing(kernel, value->args[0]));
    const struct value *top =
        value->kind == VALUE_MIN_S || value->kind == VALUE_MIN_U ? kernel_value(kernel, value->args[1]) : value;
    return top != value && top->kind == VALUE_CONSTANT ? sign_extend(top->number, top->bits) : 0;
}

/* The greatest index that a comparison with a constant lets through. It is INT64_MAX if it only cuts off low ones. */
static bool top_of_test(const struct kernel *kernel, struct condition condition, value_id index, int64_t *top)
{
    const struct value *test = kernel_value(kernel, condition.predicate);
    for (unsigned side = 0; side < 2 && (test->kind == VALUE_LT_S || test->kind == VALUE_LT_U); side++) {
        const struct value *bound = kernel_value(kernel, test->args[!side]);
        if (before_resizing(kernel, test->args[side]) != index || bound->kind != VALUE_CONSTANT)
            continue;
        bool is_below = condition.holds == (side == 0);
        *top = is_below && bound->number <= MANY_VALUES ? (int64_t)bound->number - condition.holds : INT64_MAX;
        return true;
    }
    return false;
}

/* Whether a predicate may be made from a word of memory that the index is made from. */
static bool shares_words(const struct kernel *kernel, value_id predicate, const struct walk *of_index)
{
    struct walk walk;
    walk_start(&walk, predicate);
    walk_each (id, &walk) {
        if (value_op(kernel, id) && walk_has(of_index, id))
            return true;
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return walk.truncated || of_index->truncated;
}

struct ceiling find_ceiling(const struct facts *facts, const struct access *access)
{
    const struct kernel *kernel = facts->kernel;
    struct linear form = linear_form(kernel, access->address);
    if (form.count != 2 || (form.terms[0].value != access->root && form.terms[1].value != access->root))
        return (struct ceiling){0};
    struct term index = form.terms[form.terms[0].value == access->root];
    if (!(depends_on(facts, index.value) & DEPENDS_ON_MEMORY) || index.factor <= 0 || index.factor > MANY_VALUES)
        return (struct ceiling){0};
    struct walk of_index;
    walk_start(&of_index, index.value);
    walk_each (id, &of_index)
        walk_add_all(&of_index, value_inputs(&kernel->values, id));

    int64_t clamp = top_of_clamp(kernel, index.value), top = clamp ? clamp : INT64_MAX, tested;
    struct conditions known = conditions_at(kernel, access->op->block, access->op->guard);
    vec_each (condition, &known) {
        struct condition parts[2];
        if (top_of_test(kernel, *condition, index.value, &tested))
            top = tested < top ? tested : top;
        else if (!split_conjunction(kernel, *condition, parts) && shares_words(kernel, condition->predicate, &of_index))
            return (struct ceiling){0};
    }
    if (top <= 0 || top > MANY_VALUES || known.count == MAX_CONDITIONS ||
        top >= (int64_t)count_values_in_cta(facts, index.value))
        return (struct ceiling){0};
    return (struct ceiling){top, (int64_t)((uint64_t)form.constant + (uint64_t)(top * index.factor)), index.factor};
}
