#include "analysis/ir/values.h"

const struct operation operations[VALUE_KIND_COUNT] = {
#define OPERATION(id, name, arity, commutative) [VALUE_##id] = {name, arity, commutative},
    EACH_OPERATION(OPERATION)
#undef OPERATION
};

/* The hash is kept so that neither a collision nor a resize has to fetch a value from memory. */
struct value_slot {
    uint32_t hash;
    value_id id;
};

static void resize_table(struct values *values, uint32_t size)
{
    struct value_slot *table = arena_array(values->arena, struct value_slot, size);
    for (uint32_t old = 0; old < values->table_size; old++) {
        struct value_slot slot = values->table[old];
        if (!slot.id)
            continue;
        uint32_t i = slot.hash & (size - 1);
        while (table[i].id)
            i = (i + 1) & (size - 1);
        table[i] = slot;
    }
    values->table = table;
    values->table_size = size;
}

/* Its fields are set one by one. To copy a struct that was just put together stalls the processor. */
static inline struct value *append(struct values *values, enum value_kind kind, unsigned bits)
{
    vec_push(values->arena, values, (struct value){0});
    struct value *value = vec_last(values);
    value->kind = kind;
    value->bits = (uint8_t)bits;
    value->site = values->site;
    return value;
}

void values_init(struct values *values, struct arena *arena, uint32_t expected)
{
    *values = (struct values){.arena = arena};
    vec_reserve(arena, values, expected);
    uint32_t size = 64;
    while (size < 2 * expected)
        size *= 2;
    resize_table(values, size);

    append(values, VALUE_NONE, 1);
    value_constant(values, 1, 0);
    value_constant(values, 1, 1);
}

static value_id later(const struct values *values, value_id operand, value_id anchor)
{
    return values->items[operand].anchor > anchor ? values->items[operand].anchor : anchor;
}

__attribute__((always_inline)) static inline value_id intern(struct values *values, enum value_kind kind, unsigned bits,
                                                             value_id a, value_id b, value_id c, uint64_t number)
{
    if (values->count >= values->table_size / 2)
        resize_table(values, 2 * values->table_size);
    uint32_t hash =
        (uint32_t)scramble(pair_key(a, b) + 0x9e3779b1U * (pair_key(c, (uint32_t)kind << 8 | bits) + 31 * number));
    uint32_t last = values->table_size - 1, i = hash & last;
    for (; values->table[i].id; i = (i + 1) & last) {
        const struct value *known = &values->items[values->table[i].id];
        if (values->table[i].hash == hash && known->kind == kind && known->bits == bits && known->number == number &&
            known->args[0] == a && known->args[1] == b && known->args[2] == c)
            return values->table[i].id;
    }
    struct value *value = append(values, kind, bits);
    value->args[0] = a;
    value->args[1] = b;
    value->args[2] = c;
    value->number = number;
    if (value_is_operation(value))
        value->anchor = later(values, a, later(values, b, later(values, c, NO_VALUE)));
    values->table[i] = (struct value_slot){hash, values->count - 1};
    return values->count - 1;
}

value_id value_intern(struct values *values, struct value value)
{
    uint32_t known = values->count;
    value_id id = intern(values, value.kind, value.bits, value.args[0], value.args[1], value.args[2], value.number);
    if (id >= known) {
        values->items[id].is_pointer = value.is_pointer;
        values->items[id].is_float = value.is_float;
    }
    return id;
}

value_id value_operation(struct values *values, enum value_kind kind, unsigned bits, value_id a, value_id b, value_id c)
{
    return intern(values, kind, bits, a, b, c, 0);
}

value_id value_constant(struct values *values, unsigned bits, uint64_t number)
{
    return intern(values, VALUE_CONSTANT, bits, NO_VALUE, NO_VALUE, NO_VALUE, number & bit_mask(bits));
}

value_id value_unique(struct values *values, struct value value)
{
    vec_push(values->arena, values, value);
    vec_last(values)->site = values->site;
    return vec_last(values)->anchor = values->count - 1;
}

value_id value_split_not(const struct values *values, value_id id, bool *negated)
{
    const struct value *value = value_at(values, id);
    *negated = value->kind == VALUE_XOR && value->args[1] == TRUE_VALUE;
    return *negated ? value->args[0] : id;
}
