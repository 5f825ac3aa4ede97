#include "analysis/ir/walk.h"

#include <string.h>

void walk_start(struct walk *walk, uint32_t first)
{
    walk->count = walk->visited = 0;
    walk->truncated = false;
    memset(walk->table, 0, sizeof walk->table);
    walk_add(walk, first);
}

/* Where the item is in the table, or else where it would go. */
static size_t slot_of(const struct walk *walk, uint32_t item)
{
    size_t slot = scramble(item) % sizeof walk->table;
    while (walk->table[slot] && walk->items[walk->table[slot] - 1] != item)
        slot = (slot + 1) % sizeof walk->table;
    return slot;
}

bool walk_has(const struct walk *walk, uint32_t item)
{
    return walk->table[slot_of(walk, item)] != 0;
}

bool walk_add(struct walk *walk, uint32_t item)
{
    size_t slot = slot_of(walk, item);
    if (walk->table[slot])
        return false;
    if (walk->count == MAX_WALK) {
        walk->truncated = true;
        return false;
    }
    walk->items[walk->count++] = item;
    walk->table[slot] = (uint8_t)walk->count;
    return true;
}

void walk_add_all(struct walk *walk, struct ids items)
{
    for (uint32_t i = 0; i < items.count && i < MAX_WALK && !walk->truncated; i++)
        walk_add(walk, items.items[i]);
    walk->truncated |= items.count > MAX_WALK;
}

value_id resized_value(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    if (!value_is_operation(value) || value->bits < 16 || kernel_value(kernel, value->args[0])->bits < 16)
        return NO_VALUE;
    const struct value *b = kernel_value(kernel, value->args[1]);
    bool masks = value->kind == VALUE_AND && b->kind == VALUE_CONSTANT;
    bool resizes = value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT ||
                   (value->kind == VALUE_EXTRACT && b->number == 0) ||
                   (masks && (b->number == UINT16_MAX || b->number == UINT32_MAX));
    return resizes ? value->args[0] : NO_VALUE;
}

value_id before_resizing(const struct kernel *kernel, value_id id)
{
    enum { MAX_RESIZINGS = 8 };
    for (unsigned i = 0; i < MAX_RESIZINGS && resized_value(kernel, id); i++)
        id = resized_value(kernel, id);
    return id;
}

static bool is_opaque_move(const struct kernel *kernel, value_id id)
{
    return value_is_opaque(kernel_value(kernel, id)) && value_site(kernel, id)->insn->mnemonic->opcode == OP_MOV;
}

struct ids packed_halves(const struct kernel *kernel, value_id id)
{
    struct ids inputs = value_inputs(&kernel->values, id);
    bool packs = inputs.count == 2 && (kernel_value(kernel, id)->kind == VALUE_CONCAT || is_opaque_move(kernel, id));
    return packs ? inputs : (struct ids){0};
}

value_id unpacked_whole(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    bool unpacks = value->kind == VALUE_EXTRACT ? 2 * value->bits == kernel_value(kernel, value->args[0])->bits
                                                : is_opaque_move(kernel, id) && !value->args[1];
    return unpacks ? value->args[0] : NO_VALUE;
}

struct ids copied_values(const struct kernel *kernel, value_id id)
{
    struct ids inputs = value_inputs(&kernel->values, id);
    switch (kernel_value(kernel, id)->kind) {
    case VALUE_PHI: return inputs;
    case VALUE_SELECT: return (struct ids){inputs.items + 1, 2};
    default: return (struct ids){inputs.items, resized_value(kernel, id) ? 1 : 0};
    }
}

void find_sources(const struct kernel *kernel, value_id id, struct walk *sources)
{
    walk_start(sources, id);
    walk_each (copy, sources)
        walk_add_all(sources, copied_values(kernel, copy));
    sources->count = 0;
    for (uint32_t i = 0; i < sources->visited; i++)
        if (!copied_values(kernel, sources->items[i]).count)
            sources->items[sources->count++] = sources->items[i];
}

bool may_be_copy_of(const struct kernel *kernel, value_id copy, value_id original)
{
    original = before_resizing(kernel, original);
    struct walk walk;
    walk_start(&walk, copy);
    walk_each (id, &walk) {
        if (id == original)
            return true;
        walk_add_all(&walk, copied_values(kernel, id));
    }
    return false;
}
