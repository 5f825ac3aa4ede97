#include "analysis/launch/expr.h"

#include "support/hash.h"

unsigned expr_operand_count(enum expr_kind kind)
{
    if (kind <= EXPR_ADDRESS)
        return 0;
    if (kind == EXPR_SELECT)
        return 3;
    return (kind >= EXPR_ZEXT && kind <= EXPR_EXTRACT) || kind >= EXPR_TO_FLOAT ? 1 : 2;
}

static bool is_same(const struct expr *x, const struct expr *y)
{
    return x->kind == y->kind && x->bits == y->bits && x->a == y->a && x->b == y->b && x->c == y->c &&
           x->number == y->number;
}

expr_id expr_intern(struct exprs *exprs, struct expr node)
{
    const expr_id operands[] = {node.a, node.b, node.c};
    node.depth = 0;
    node.has_address = node.kind == EXPR_ADDRESS;
    for (unsigned i = 0; i < expr_operand_count(node.kind); i++) {
        struct expr operand = expr_at(exprs, operands[i]);
        if (!operands[i] || operand.depth == MAX_EXPR_DEPTH)
            return 0;
        node.depth = operand.depth < node.depth ? node.depth : operand.depth + 1;
        node.has_address |= operand.has_address;
    }
    if (!exprs->nodes.count)
        vec_push(exprs->arena, &exprs->nodes, (struct expr){0});
    uint64_t key = hash_number(pair_key(node.a, node.b), pair_key(node.c, (uint32_t)node.kind << 8 | node.bits));
    for (key = hash_number(key, node.number);; key++) {
        uint32_t *slot = map_slot(exprs->arena, &exprs->ids, key);
        if (!*slot) {
            *slot = exprs->nodes.count;
            vec_push(exprs->arena, &exprs->nodes, node);
        }
        if (is_same(&exprs->nodes.items[*slot], &node))
            return *slot;
    }
}

expr_id expr_constant(struct exprs *exprs, unsigned bits, uint64_t number)
{
    return expr_intern(exprs, (struct expr){EXPR_CONSTANT, (uint8_t)bits, .number = low_bits(number, bits)});
}

expr_id expr_new_symbol(struct exprs *exprs, unsigned bits, struct unknown unknown)
{
    vec_push(exprs->arena, &exprs->unknowns, unknown);
    return expr_intern(exprs, (struct expr){EXPR_SYMBOL, (uint8_t)bits, .number = exprs->unknowns.count - 1});
}

bool expr_is_constant(const struct exprs *exprs, expr_id id, uint64_t *number)
{
    struct expr node = expr_at(exprs, id);
    *number = node.number;
    return node.kind == EXPR_CONSTANT;
}

expr_id expr_binary(struct exprs *exprs, enum expr_kind kind, expr_id a, expr_id b)
{
    bool compares = (kind >= EXPR_EQ && kind <= EXPR_LT_S) || kind == EXPR_FLOAT_EQ || kind == EXPR_FLOAT_LT;
    return expr_make(exprs, (struct expr){kind, compares ? 1 : expr_at(exprs, a).bits, .a = a, .b = b});
}

expr_id expr_unary(struct exprs *exprs, enum expr_kind kind, unsigned bits, expr_id a)
{
    return expr_make(exprs, (struct expr){kind, (uint8_t)bits, .a = a});
}

expr_id expr_offset(struct exprs *exprs, expr_id a, int64_t distance)
{
    if (!a || !distance)
        return a;
    return expr_binary(exprs, EXPR_ADD, a, expr_constant(exprs, expr_at(exprs, a).bits, (uint64_t)distance));
}

expr_id expr_not(struct exprs *exprs, expr_id condition)
{
    return expr_binary(exprs, EXPR_XOR, condition, expr_constant(exprs, 1, 1));
}

expr_id expr_select(struct exprs *exprs, expr_id condition, expr_id if_true, expr_id if_false)
{
    uint64_t holds;
    if (expr_is_constant(exprs, condition, &holds))
        return holds ? if_true : if_false;
    if (if_true == if_false)
        return if_true;
    return expr_make(
        exprs, (struct expr){EXPR_SELECT, expr_at(exprs, if_true).bits, .a = condition, .b = if_true, .c = if_false});
}

expr_id expr_extract(struct exprs *exprs, expr_id a, unsigned lowest, unsigned bits)
{
    return expr_make(exprs, (struct expr){EXPR_EXTRACT, (uint8_t)bits, .a = a, .number = lowest});
}

expr_id expr_concat(struct exprs *exprs, expr_id low, expr_id high)
{
    unsigned bits = expr_at(exprs, low).bits + expr_at(exprs, high).bits;
    return bits > 64 ? 0 : expr_make(exprs, (struct expr){EXPR_CONCAT, (uint8_t)bits, .a = low, .b = high});
}

expr_id expr_resize(struct exprs *exprs, expr_id a, unsigned bits)
{
    return expr_at(exprs, a).bits < bits ? expr_unary(exprs, EXPR_ZEXT, bits, a) : expr_extract(exprs, a, 0, bits);
}

void expr_copy_as(struct expr_copier *copier, expr_id id, expr_id copy)
{
    *map_slot(copier->to->arena, &copier->copies, id) = copy + 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_EXPR_DEPTH bounds it */
expr_id expr_copy(struct expr_copier *copier, expr_id id)
{
    uint32_t known = map_get(&copier->copies, id);
    if (known || !id)
        return id ? known - 1 : 0;
    struct expr node = expr_at(copier->from, id);
    expr_id copy = 0;
    if (node.kind == EXPR_SYMBOL) {
        copy = expr_new_symbol(copier->to, node.bits, copier->from->unknowns.items[node.number]);
    } else if (node.kind != EXPR_ADDRESS) {
        node.a = expr_copy(copier, node.a);
        node.b = expr_copy(copier, node.b);
        node.c = expr_copy(copier, node.c);
        copy = expr_make(copier->to, node);
    }
    expr_copy_as(copier, id, copy);
    return copy;
}
