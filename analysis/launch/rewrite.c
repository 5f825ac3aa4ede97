/*
 * The simplifications behind `expr_make`. Most undo what a compiler does to a value on its way through registers and
 * memory. Each returns 0 where it has nothing to offer.
 */
#include "analysis/launch/evaluate.h"

/* NOLINTBEGIN(misc-no-recursion): each step goes to smaller operands, and MAX_EXPR_DEPTH bounds those */

enum { MAX_CHOICE_DEPTH = 6 };

static bool is_number(const struct exprs *exprs, expr_id id, uint64_t wanted)
{
    struct expr node = expr_at(exprs, id);
    return node.kind == EXPR_CONSTANT && node.number == low_bits(wanted, node.bits);
}

static bool is_commutative(enum expr_kind kind)
{
    return kind == EXPR_ADD || kind == EXPR_MUL || kind == EXPR_EQ || (kind >= EXPR_AND && kind <= EXPR_XOR);
}

/* A constant, or a choice between a few. */
static bool is_choice_of_constants(const struct exprs *exprs, expr_id id, unsigned depth)
{
    struct expr node = expr_at(exprs, id);
    return node.kind == EXPR_CONSTANT ||
           (node.kind == EXPR_SELECT && depth && is_choice_of_constants(exprs, node.b, depth - 1) &&
            is_choice_of_constants(exprs, node.c, depth - 1));
}

static expr_id into_both_arms(struct exprs *exprs, struct expr node)
{
    struct expr choice = expr_at(exprs, node.a), other = node;
    node.a = choice.b;
    other.a = choice.c;
    expr_id if_true = expr_make(exprs, node);
    return expr_select(exprs, choice.a, if_true, expr_make(exprs, other));
}

/* Constants move outward, so that an address is its object plus the rest. */
static expr_id rewrite_add(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    uint64_t inner;
    if (is_number(exprs, node.b, 0))
        return node.a;
    if (node.a == node.b)
        return expr_binary(exprs, EXPR_MUL, node.a, expr_constant(exprs, node.bits, 2));
    if (a.kind == EXPR_ADD && expr_is_constant(exprs, a.b, &inner)) {
        if (b.kind == EXPR_CONSTANT)
            return expr_offset(exprs, a.a, (int64_t)(inner + b.number));
        return expr_offset(exprs, expr_binary(exprs, EXPR_ADD, a.a, node.b), (int64_t)inner);
    }
    if (b.kind == EXPR_ADD && expr_is_constant(exprs, b.b, &inner))
        return expr_offset(exprs, expr_binary(exprs, EXPR_ADD, node.a, b.a), (int64_t)inner);
    if (b.kind == EXPR_MUL && b.a == node.a && expr_is_constant(exprs, b.b, &inner))
        return expr_binary(exprs, EXPR_MUL, node.a, expr_constant(exprs, node.bits, inner + 1));
    return 0;
}

static expr_id rewrite_sub(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    uint64_t inner;
    if (node.a == node.b)
        return expr_constant(exprs, node.bits, 0);
    if (b.kind == EXPR_CONSTANT)
        return expr_offset(exprs, node.a, (int64_t)-b.number);
    if (a.kind == EXPR_ADD && (a.a == node.b || a.b == node.b))
        return a.a == node.b ? a.b : a.a;
    if (a.kind == EXPR_ADD && expr_is_constant(exprs, a.b, &inner))
        return expr_offset(exprs, expr_binary(exprs, EXPR_SUB, a.a, node.b), (int64_t)inner);
    if (b.kind == EXPR_ADD && expr_is_constant(exprs, b.b, &inner))
        return expr_offset(exprs, expr_binary(exprs, EXPR_SUB, node.a, b.a), (int64_t)-inner);
    /* The remainder by a power of two, as ((x + bias) & mask) - bias. */
    if (a.kind == EXPR_AND && b.kind == EXPR_SHR_U && expr_is_constant(exprs, a.b, &inner) && !(inner & (inner + 1))) {
        struct expr sign = expr_at(exprs, b.a);
        if (sign.kind == EXPR_SHR_S && is_number(exprs, sign.b, node.bits - 1U) &&
            is_number(exprs, b.b, node.bits - (unsigned)__builtin_popcountll(inner)) &&
            a.a == expr_binary(exprs, EXPR_ADD, sign.a, node.b))
            return expr_binary(exprs, EXPR_REM_S, sign.a, expr_constant(exprs, node.bits, inner + 1));
    }
    return 0;
}

static expr_id rewrite_mul(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a);
    uint64_t factor, inner;
    if (!expr_is_constant(exprs, node.b, &factor))
        return 0;
    if (factor <= 1)
        return factor ? node.a : node.b;
    if (a.kind == EXPR_MUL && expr_is_constant(exprs, a.b, &inner))
        return expr_binary(exprs, EXPR_MUL, a.a, expr_constant(exprs, node.bits, inner * factor));
    return 0;
}

static expr_id rewrite_logic(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    bool is_zero = is_number(exprs, node.b, 0), is_full = is_number(exprs, node.b, UINT64_MAX);
    if (node.a == node.b)
        return node.kind == EXPR_XOR ? expr_constant(exprs, node.bits, 0) : node.a;
    if (is_zero || (is_full && node.kind != EXPR_XOR))
        return is_zero == (node.kind == EXPR_AND) ? node.b : node.a;
    if (b.kind == EXPR_CONSTANT && a.kind == node.kind && expr_at(exprs, a.b).kind == EXPR_CONSTANT)
        return expr_binary(exprs, node.kind, a.a, expr_binary(exprs, node.kind, a.b, node.b));
    if (a.kind != EXPR_ZEXT)
        return 0;
    unsigned bits = expr_at(exprs, a.a).bits;
    bool fits = b.kind == EXPR_CONSTANT ? node.kind == EXPR_AND || b.number == low_bits(b.number, bits)
                                        : b.kind == EXPR_ZEXT && expr_at(exprs, b.a).bits == bits;
    return fits ? expr_resize(exprs, expr_binary(exprs, node.kind, a.a, expr_resize(exprs, node.b, bits)), node.bits)
                : 0;
}

static expr_id rewrite_shift(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a);
    uint64_t count;
    if (!expr_is_constant(exprs, node.b, &count) || count >= node.bits)
        return 0;
    if (!count)
        return node.a;
    uint64_t power = UINT64_C(1) << count;
    if (node.kind == EXPR_SHL)
        return expr_binary(exprs, EXPR_MUL, node.a, expr_constant(exprs, node.bits, power));
    if (node.kind == EXPR_SHR_U && a.kind == EXPR_CONCAT && expr_at(exprs, a.a).bits == count)
        return expr_resize(exprs, a.b, node.bits);
    /* The length of a vector, as the bytes between its ends over the size of an element. */
    enum expr_kind factor = expr_at(exprs, a.a).kind;
    if (node.kind == EXPR_SHR_S && node.bits == 64 && count < 32 && a.kind == EXPR_MUL &&
        is_number(exprs, a.b, power) && (factor == EXPR_SEXT || factor == EXPR_ZEXT) &&
        expr_at(exprs, expr_at(exprs, a.a).a).bits <= 32)
        return a.a;
    /* The half, as (x + (x >> 31)) >> 1 with the sign shifted in as a 1. */
    struct expr sign = expr_at(exprs, a.b);
    if (node.kind == EXPR_SHR_S && count == 1 && a.kind == EXPR_ADD && sign.kind == EXPR_SHR_U && sign.a == a.a &&
        is_number(exprs, sign.b, node.bits - 1U))
        return expr_binary(exprs, EXPR_DIV_S, a.a, expr_constant(exprs, node.bits, 2));
    /* The quotient by a power of two, as (x < 0 ? x + power - 1 : x) >> count. */
    if (node.kind == EXPR_SHR_S && a.kind == EXPR_SELECT && a.b == expr_offset(exprs, a.c, (int64_t)(power - 1)) &&
        a.a == expr_binary(exprs, EXPR_LT_S, a.c, expr_constant(exprs, node.bits, 0)))
        return expr_binary(exprs, EXPR_DIV_S, a.c, expr_constant(exprs, node.bits, power));
    return 0;
}

static expr_id rewrite_comparison(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    if (node.a == node.b)
        return expr_constant(exprs, 1, node.kind == EXPR_EQ);
    if (node.kind == EXPR_LT_U && is_number(exprs, node.b, 0))
        return expr_constant(exprs, 1, 0);
    if (node.kind != EXPR_EQ || b.kind != EXPR_CONSTANT)
        return 0;
    if (a.bits == 1)
        return b.number ? node.a : expr_not(exprs, node.a);
    if (a.kind != EXPR_ZEXT)
        return 0;
    unsigned bits = expr_at(exprs, a.a).bits;
    return b.number == low_bits(b.number, bits) ? expr_binary(exprs, EXPR_EQ, a.a, expr_resize(exprs, node.b, bits))
                                                : expr_constant(exprs, 1, 0);
}

static expr_id rewrite_select(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b), c = expr_at(exprs, node.c);
    if (a.kind == EXPR_CONSTANT || node.b == node.c)
        return expr_select(exprs, node.a, node.b, node.c);
    if (a.kind == EXPR_XOR && is_number(exprs, a.b, 1))
        return expr_select(exprs, a.a, node.c, node.b);
    if (b.kind == EXPR_SELECT && b.a == node.a)
        return expr_select(exprs, node.a, b.b, node.c);
    if (c.kind == EXPR_SELECT && c.a == node.a)
        return expr_select(exprs, node.a, node.b, c.c);
    if (node.bits == 1 && b.kind == EXPR_CONSTANT && c.kind == EXPR_CONSTANT)
        return b.number ? node.a : expr_not(exprs, node.a);
    return 0;
}

static expr_id rewrite_extension(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a);
    if (a.bits == node.bits)
        return node.a;
    return a.kind == EXPR_ZEXT || a.kind == node.kind ? expr_unary(exprs, a.kind, node.bits, a.a) : 0;
}

static bool is_widened(const struct exprs *exprs, expr_id id)
{
    enum expr_kind kind = expr_at(exprs, id).kind;
    return kind == EXPR_CONSTANT || kind == EXPR_ZEXT || kind == EXPR_SEXT || kind == EXPR_CONCAT;
}

static expr_id rewrite_extract(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a);
    unsigned lowest = (unsigned)node.number, inner = expr_at(exprs, a.a).bits;
    if (!lowest && a.bits == node.bits)
        return node.a;
    switch (a.kind) {
    case EXPR_EXTRACT: return expr_extract(exprs, a.a, lowest + (unsigned)a.number, node.bits);
    case EXPR_ZEXT:
    case EXPR_SEXT:
    case EXPR_CONCAT:
        if (lowest + node.bits <= inner)
            return expr_extract(exprs, a.a, lowest, node.bits);
        if (a.kind == EXPR_CONCAT && lowest >= inner)
            return expr_extract(exprs, a.b, lowest - inner, node.bits);
        if (a.kind == EXPR_CONCAT)
            return expr_concat(exprs, expr_extract(exprs, a.a, lowest, inner - lowest),
                               expr_extract(exprs, a.b, 0, lowest + node.bits - inner));
        if (a.kind == EXPR_ZEXT && lowest >= inner)
            return expr_constant(exprs, node.bits, 0);
        return lowest ? 0 : expr_unary(exprs, a.kind, node.bits, a.a);
    case EXPR_SELECT: return is_widened(exprs, a.b) || is_widened(exprs, a.c) ? into_both_arms(exprs, node) : 0;
    case EXPR_ADD:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_XOR:
        if (lowest || a.has_address || !is_widened(exprs, a.a) || !is_widened(exprs, a.b))
            return 0;
        return expr_binary(exprs, a.kind, expr_extract(exprs, a.a, 0, node.bits),
                           expr_extract(exprs, a.b, 0, node.bits));
    default: return 0;
    }
}

static expr_id rewrite_concat(struct exprs *exprs, struct expr node)
{
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    if (is_number(exprs, node.b, 0))
        return expr_resize(exprs, node.a, node.bits);
    if (a.kind == EXPR_EXTRACT && b.kind == EXPR_EXTRACT && a.a == b.a && a.number + a.bits == b.number)
        return expr_extract(exprs, a.a, (unsigned)a.number, node.bits);
    return 0;
}

static expr_id rewrite(struct exprs *exprs, struct expr node)
{
    switch (node.kind) {
    case EXPR_ADD: return rewrite_add(exprs, node);
    case EXPR_SUB: return rewrite_sub(exprs, node);
    case EXPR_MUL: return rewrite_mul(exprs, node);
    case EXPR_DIV_U:
    case EXPR_DIV_S: return is_number(exprs, node.b, 1) ? node.a : 0;
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_XOR: return rewrite_logic(exprs, node);
    case EXPR_SHL:
    case EXPR_SHR_U:
    case EXPR_SHR_S: return rewrite_shift(exprs, node);
    case EXPR_EQ:
    case EXPR_LT_U:
    case EXPR_LT_S: return rewrite_comparison(exprs, node);
    case EXPR_SELECT: return rewrite_select(exprs, node);
    case EXPR_ZEXT:
    case EXPR_SEXT: return rewrite_extension(exprs, node);
    case EXPR_EXTRACT: return rewrite_extract(exprs, node);
    case EXPR_CONCAT: return rewrite_concat(exprs, node);
    default: return 0;
    }
}

expr_id expr_make(struct exprs *exprs, struct expr node)
{
    unsigned count = expr_operand_count(node.kind);
    if (!count)
        return expr_intern(exprs, node);
    if (!node.a || (count > 1 && !node.b) || (count > 2 && !node.c))
        return 0;
    struct expr a = expr_at(exprs, node.a), b = expr_at(exprs, node.b);
    bool is_rest_constant = count == 1 || (count == 2 && b.kind == EXPR_CONSTANT);
    if (a.kind == EXPR_CONSTANT && is_rest_constant)
        return expr_constant(exprs, node.bits, expr_compute(exprs, &node, a.number, b.number, 0));
    if (is_commutative(node.kind) && b.kind != EXPR_CONSTANT && (a.kind == EXPR_CONSTANT || node.a > node.b))
        return expr_make(exprs, (struct expr){node.kind, node.bits, .a = node.b, .b = node.a});
    if (a.kind == EXPR_SELECT && is_rest_constant && is_choice_of_constants(exprs, node.a, MAX_CHOICE_DEPTH))
        return into_both_arms(exprs, node);
    expr_id simpler = rewrite(exprs, node);
    return simpler ? simpler : expr_intern(exprs, node);
}

/* NOLINTEND(misc-no-recursion) */
