#include "analysis/ir/values.h"

#include <string.h>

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

static uint32_t hash_of(const struct value *value)
{
    uint64_t head = pair_key(value->args[2], (uint32_t)value->kind << 8 | value->bits);
    return (uint32_t)scramble(pair_key(value->args[0], value->args[1]) + 0x9e3779b1U * (head + 31 * value->number));
}

static bool same(const struct value *a, const struct value *b)
{
    return a->kind == b->kind && a->bits == b->bits && a->number == b->number &&
           memcmp(a->args, b->args, sizeof a->args) == 0;
}

/* The slot that holds the value, or else the free one where it belongs. With no value, it is always a free one. */
static struct value_slot *probe(const struct values *values, uint32_t hash, const struct value *value)
{
    uint32_t last = values->table_size - 1;
    for (uint32_t i = hash & last;; i = (i + 1) & last) {
        struct value_slot *slot = &values->table[i];
        if (!slot->id || (value && slot->hash == hash && same(&values->items[slot->id], value)))
            return slot;
    }
}

static void resize_table(struct values *values, uint32_t size)
{
    const struct value_slot *old = values->table;
    uint32_t old_size = values->table_size;
    values->table = arena_array(values->arena, struct value_slot, size);
    values->table_size = size;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].id)
            *probe(values, old[i].hash, NULL) = old[i];
}

static value_id append(struct values *values, struct value value)
{
    value.site = values->site;
    vec_push(values->arena, values, value);
    return values->count - 1;
}

void values_init(struct values *values, struct arena *arena, uint32_t expected)
{
    *values = (struct values){.arena = arena};
    vec_reserve(arena, values, expected);
    uint32_t size = 64;
    while (size < 2 * expected)
        size *= 2;
    resize_table(values, size);

    append(values, (struct value){.kind = VALUE_NONE, .bits = 1});
    value_constant(values, 1, 0);
    value_constant(values, 1, 1);
}

value_id value_intern(struct values *values, struct value value)
{
    if (values->count >= values->table_size / 2)
        resize_table(values, 2 * values->table_size);
    uint32_t hash = hash_of(&value);
    struct value_slot *slot = probe(values, hash, &value);
    if (slot->id)
        return slot->id;
    for (unsigned i = 0; i < operations[value.kind].arity; i++)
        if (values->items[value.args[i]].anchor > value.anchor)
            value.anchor = values->items[value.args[i]].anchor;
    *slot = (struct value_slot){hash, append(values, value)};
    return slot->id;
}

value_id value_unique(struct values *values, struct value value)
{
    value.anchor = values->count;
    return append(values, value);
}

value_id value_constant(struct values *values, unsigned bits, uint64_t number)
{
    return value_intern(
        values, (struct value){.kind = VALUE_CONSTANT, .bits = (uint8_t)bits, .number = number & bit_mask(bits)});
}

value_id value_split_not(const struct values *values, value_id id, bool *negated)
{
    const struct value *value = value_at(values, id);
    *negated = value->kind == VALUE_XOR && value->args[1] == TRUE_VALUE;
    return *negated ? value->args[0] : id;
}
