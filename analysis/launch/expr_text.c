#include "analysis/launch/expr_text.h"

#include "analysis/launch/evaluate.h"

#include <inttypes.h>

enum { MAX_NODES_SHOWN = 60 };

enum tightness {
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_BITS,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_ATOM
};

static const struct notation {
    const char *sign, *negated;
    enum tightness binding; /* ATOM for a function */
} notations[EXPR_KIND_COUNT] = {
    [EXPR_ADD] = {"+", NULL, BINDS_SUM},
    [EXPR_SUB] = {"-", NULL, BINDS_SUM},
    [EXPR_MUL] = {"*", NULL, BINDS_PRODUCT},
    [EXPR_MULHI_U] = {"mulhi", NULL, BINDS_ATOM},
    [EXPR_MULHI_S] = {"mulhi", NULL, BINDS_ATOM},
    [EXPR_DIV_U] = {"/", NULL, BINDS_PRODUCT},
    [EXPR_DIV_S] = {"/", NULL, BINDS_PRODUCT},
    [EXPR_REM_U] = {"%", NULL, BINDS_PRODUCT},
    [EXPR_REM_S] = {"%", NULL, BINDS_PRODUCT},
    [EXPR_AND] = {"&", NULL, BINDS_BITS},
    [EXPR_OR] = {"|", NULL, BINDS_BITS},
    [EXPR_XOR] = {"^", NULL, BINDS_BITS},
    [EXPR_SHL] = {"<<", NULL, BINDS_BITS},
    [EXPR_SHR_U] = {">>", NULL, BINDS_BITS},
    [EXPR_SHR_S] = {">>", NULL, BINDS_BITS},
    [EXPR_EQ] = {"==", "!=", BINDS_COMPARISON},
    [EXPR_LT_U] = {"<", ">=", BINDS_COMPARISON},
    [EXPR_LT_S] = {"<", ">=", BINDS_COMPARISON},
    [EXPR_CONCAT] = {"join", NULL, BINDS_ATOM},
    [EXPR_FLOAT_ADD] = {"+", NULL, BINDS_SUM},
    [EXPR_FLOAT_SUB] = {"-", NULL, BINDS_SUM},
    [EXPR_FLOAT_MUL] = {"*", NULL, BINDS_PRODUCT},
    [EXPR_FLOAT_DIV] = {"/", NULL, BINDS_PRODUCT},
    [EXPR_FLOAT_POW] = {"pow", NULL, BINDS_ATOM},
    [EXPR_FLOAT_EQ] = {"==", "!=", BINDS_COMPARISON},
    [EXPR_FLOAT_LT] = {"<", ">=", BINDS_COMPARISON},
    [EXPR_TO_FLOAT] = {"float", NULL, BINDS_ATOM},
    [EXPR_TO_INTEGER] = {"int", NULL, BINDS_ATOM},
    [EXPR_CEIL] = {"ceil", NULL, BINDS_ATOM},
    [EXPR_FLOOR] = {"floor", NULL, BINDS_ATOM},
    [EXPR_ROUND] = {"round", NULL, BINDS_ATOM},
    [EXPR_SQRT] = {"sqrt", NULL, BINDS_ATOM},
    [EXPR_LOG2] = {"log2", NULL, BINDS_ATOM},
};

struct printer {
    struct arena *arena;
    const struct exprs *exprs;
    unsigned shown;
};

struct phrase {
    const char *text;
    enum tightness binding;
};

const char *unknown_text(struct arena *arena, const struct exprs *exprs, uint32_t index)
{
    const char *name = exprs->unknowns.items[index].name;
    return name ? name : arena_printf(arena, "?%u", index + 1);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NODES_SHOWN bounds it */
static struct phrase phrase_of(struct printer *printer, expr_id id);

static const char *operand(struct printer *printer, expr_id id, enum tightness least, bool is_float)
{
    struct expr node = expr_at(printer->exprs, id);
    if (is_float && node.kind == EXPR_CONSTANT)
        return arena_printf(printer->arena, "%g", float_of_bits(node.number, node.bits));
    struct phrase phrase = phrase_of(printer, id);
    return phrase.binding >= least ? phrase.text : arena_printf(printer->arena, "(%s)", phrase.text);
}

static struct phrase infix(struct printer *printer, struct expr node, const char *sign, enum tightness binding)
{
    if (binding == BINDS_COMPARISON && *sign != '=' && *sign != '!' &&
        expr_at(printer->exprs, node.a).kind == EXPR_CONSTANT) {
        node = (struct expr){node.kind, .a = node.b, .b = node.a};
        sign = *sign == '<' ? ">" : "<=";
    }
    bool is_float = node.kind >= EXPR_FLOAT_ADD, is_logical = binding < BINDS_BITS;
    enum tightness least = binding == BINDS_BITS ? BINDS_ATOM : binding;
    const char *left = operand(printer, node.a, least, is_float);
    const char *right = operand(printer, node.b, is_logical || least == BINDS_ATOM ? least : least + 1, is_float);
    return (struct phrase){arena_printf(printer->arena, "%s %s %s", left, sign, right), binding};
}

static struct phrase logic(struct printer *printer, struct expr node)
{
    struct expr a = expr_at(printer->exprs, node.a);
    if (node.kind != EXPR_XOR)
        return node.kind == EXPR_AND ? infix(printer, node, "&&", BINDS_AND) : infix(printer, node, "||", BINDS_OR);
    if (expr_at(printer->exprs, node.b).kind != EXPR_CONSTANT)
        return infix(printer, node, "!=", BINDS_BITS);
    if (notations[a.kind].negated)
        return infix(printer, a, notations[a.kind].negated, BINDS_COMPARISON);
    return (struct phrase){arena_printf(printer->arena, "!%s", operand(printer, node.a, BINDS_ATOM, false)),
                           BINDS_ATOM};
}

static struct phrase operation(struct printer *printer, struct expr node)
{
    struct arena *arena = printer->arena;
    struct expr b = expr_at(printer->exprs, node.b);
    struct notation notation = notations[node.kind];
    if (node.bits == 1 && node.kind >= EXPR_AND && node.kind <= EXPR_XOR)
        return logic(printer, node);
    if (node.kind == EXPR_ADD && b.kind == EXPR_CONSTANT && as_signed(b.number, b.bits) < 0) {
        const char *left = operand(printer, node.a, BINDS_SUM, false);
        return (struct phrase){arena_printf(arena, "%s - %" PRIu64, left, low_bits(-b.number, b.bits)), BINDS_SUM};
    }
    if (node.kind == EXPR_SHR_U && b.kind == EXPR_CONSTANT && b.number < 24) {
        const char *left = operand(printer, node.a, BINDS_PRODUCT, false);
        return (struct phrase){arena_printf(arena, "%s / %u", left, 1U << b.number), BINDS_PRODUCT};
    }
    if (notation.binding != BINDS_ATOM)
        return infix(printer, node, notation.sign, notation.binding);
    bool is_float = node.kind == EXPR_FLOAT_POW;
    const char *first = operand(printer, node.a, BINDS_CHOICE, is_float);
    const char *second = node.b ? operand(printer, node.b, BINDS_CHOICE, is_float) : "";
    return (struct phrase){arena_printf(arena, "%s(%s%s%s)", notation.sign, first, node.b ? ", " : "", second),
                           BINDS_ATOM};
}

static struct phrase phrase_of(struct printer *printer, expr_id id)
{
    struct arena *arena = printer->arena;
    struct expr node = expr_at(printer->exprs, id);
    if (++printer->shown > MAX_NODES_SHOWN)
        return (struct phrase){"...", BINDS_ATOM};
    switch (node.kind) {
    case EXPR_NONE:
    case EXPR_ADDRESS: return (struct phrase){"?", BINDS_ATOM};
    case EXPR_CONSTANT: {
        int64_t number = node.bits < 32 ? (int64_t)node.number : as_signed(node.number, node.bits);
        return (struct phrase){arena_printf(arena, "%" PRId64, number), BINDS_ATOM};
    }
    case EXPR_SYMBOL: return (struct phrase){unknown_text(arena, printer->exprs, (uint32_t)node.number), BINDS_ATOM};
    case EXPR_ZEXT:
    case EXPR_SEXT:
    case EXPR_FLOAT_CONVERT: return phrase_of(printer, node.a);
    case EXPR_EXTRACT:
        if (!node.number && node.bits < 32)
            return (struct phrase){
                arena_printf(arena, "%s & %u", operand(printer, node.a, BINDS_ATOM, false), (1U << node.bits) - 1),
                BINDS_BITS};
        if (!node.number)
            return phrase_of(printer, node.a);
        return (struct phrase){
            arena_printf(arena, "%s >> %" PRIu64, operand(printer, node.a, BINDS_ATOM, false), node.number),
            BINDS_BITS};
    case EXPR_SELECT: {
        const char *condition = operand(printer, node.a, BINDS_OR, false);
        const char *if_true = operand(printer, node.b, BINDS_OR, false);
        const char *if_false = operand(printer, node.c, BINDS_CHOICE, false);
        return (struct phrase){arena_printf(arena, "%s ? %s : %s", condition, if_true, if_false), BINDS_CHOICE};
    }
    default: return operation(printer, node);
    }
}
/* NOLINTEND(misc-no-recursion) */

const char *expr_text(struct arena *arena, const struct exprs *exprs, expr_id id)
{
    return phrase_of(&(struct printer){arena, exprs, 0}, id).text;
}
