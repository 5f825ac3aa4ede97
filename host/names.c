#include "host/names.h"

static expr_id without_casts(const struct exprs *exprs, expr_id value)
{
    for (;;) {
        struct expr node = expr_at(exprs, value);
        bool is_wide_unknown = node.kind == EXPR_CONCAT && expr_at(exprs, node.b).kind == EXPR_SYMBOL;
        if (node.kind != EXPR_ZEXT && node.kind != EXPR_SEXT && !is_wide_unknown)
            return value;
        value = node.a;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): `choices` bounds it */
static void give_name(struct reader *reader, expr_id value, const char *name, unsigned choices)
{
    struct world *world = &reader->world;
    value = without_casts(&world->exprs, value);
    struct expr node = expr_at(&world->exprs, value);
    if (node.kind <= EXPR_CONSTANT)
        return;
    uint32_t *index = map_slot(world->arena, &reader->name_indices, value);
    if (!*index) {
        vec_push(world->arena, &reader->names, (struct value_name){name, reader->depth});
        *index = reader->names.count;
    } else if (reader->depth < reader->names.items[*index - 1].depth) {
        reader->names.items[*index - 1] = (struct value_name){name, reader->depth};
    }
    if (node.kind == EXPR_SELECT && choices) {
        give_name(reader, node.b, name, choices - 1);
        give_name(reader, node.c, name, choices - 1);
    }
}

void name_moved_value(struct reader *reader, const struct state *state, const struct x86_instruction *move)
{
    const struct x86_operand *operand = &move->operands[move->operands[1].kind == X86_REGISTER];
    if (operand->kind == X86_REGISTER && operand->base < XMM0 && !reader->is_library_file[move->file] &&
        !starts_with(move->variable, "__"))
        give_name(reader, state->registers[operand->base], move->variable, 2);
}

const char *name_of_value(const struct reader *reader, expr_id value)
{
    uint32_t index = map_get(&reader->name_indices, without_casts(&reader->world.exprs, value));
    return index ? reader->names.items[index - 1].name : NULL;
}
