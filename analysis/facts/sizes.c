#include "analysis/facts/sizes.h"

enum { LONGEST_SEARCH = 4096 };

static bool has_constant(const struct kernel *kernel, const struct value *value)
{
    return kernel_value(kernel, value->args[1])->kind == VALUE_CONSTANT;
}

/* A compiler turns `f(max(n, 1u))` into `n == 0 ? f(1) : f(n)`. */
static bool replaces_zero(const struct kernel *kernel, const struct value *select)
{
    const struct value *test = kernel_value(kernel, select->args[0]), *instead = kernel_value(kernel, select->args[1]);
    return test->kind == VALUE_EQ && value_is_constant(&kernel->values, test->args[1], 0) &&
           instead->kind == VALUE_CONSTANT && instead->number > 1;
}

/* Whether the operands of a value can be any number, and it still be a sensible index. */
static bool tames(const struct facts *facts, value_id id)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    uint64_t constant = kernel_value(kernel, value_is_operation(value) ? value->args[1] : NO_VALUE)->number;
    switch (value->kind) {
    case VALUE_AND: return !has_constant(kernel, value) || !(constant & sign_bit(value->bits));
    case VALUE_REM_U:
    case VALUE_REM_S: return has_constant(kernel, value);
    case VALUE_MAX_U:
    case VALUE_MAX_S: return has_constant(kernel, value) && constant;
    case VALUE_SELECT: return replaces_zero(kernel, value);
    case VALUE_CLZ:
    case VALUE_POPC: return true;
    default: return value->bits == 1;
    }
}

struct ids sizes_behind(const struct facts *facts, value_id address)
{
    const struct kernel *kernel = facts->kernel;
    struct map seen = {0};
    VEC(value_id) sizes = {0};
    VEC(uint64_t) found = {0}; /* a value, and whether it is tamed on its way to the address */
    vec_push(kernel->arena, &found, pair_key(address, false));
    for (uint32_t next = 0; next < found.count && next < LONGEST_SEARCH; next++) {
        value_id id = (value_id)(found.items[next] >> 32);
        const struct value *value = kernel_value(kernel, id);
        bool scales = value->kind == VALUE_MUL && !has_constant(kernel, value) && depends_on(facts, id) & IN_CTA;
        bool is_tamed = (found.items[next] & 1 && !scales) || tames(facts, id);
        if (!is_tamed && (value->kind == VALUE_PARAM || value->kind == VALUE_RESULT))
            vec_push(kernel->arena, &sizes, id);
        struct ids operands = value_inputs(&kernel->values, id);
        vec_each (operand, &operands) {
            uint32_t *was_seen = map_slot(kernel->arena, &seen, pair_key(*operand, is_tamed));
            if (!(*was_seen)++)
                vec_push(kernel->arena, &found, pair_key(*operand, is_tamed));
        }
    }
    return (struct ids){sizes.items, sizes.count};
}
