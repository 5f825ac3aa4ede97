#include "host/idioms.h"

#include "analysis/launch/evaluate.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_SEQUENCE bounds it */

enum { MAX_SEQUENCE = 10, LEAST_MAGIC = 1 << 24 };

static expr_id find_dividend(const struct exprs *exprs, expr_id id, unsigned steps)
{
    struct expr node = expr_at(exprs, id), factor = expr_at(exprs, node.b);
    if (!steps || !node.a || node.kind == EXPR_SELECT)
        return 0;
    if (node.kind < EXPR_MUL || node.kind > EXPR_MULHI_S || factor.kind != EXPR_CONSTANT ||
        factor.number < LEAST_MAGIC) {
        expr_id found = find_dividend(exprs, node.a, steps - 1);
        return found ? found : find_dividend(exprs, node.b, steps - 1);
    }
    struct expr operand = expr_at(exprs, node.a);
    bool is_widened = node.kind == EXPR_MUL && (operand.kind == EXPR_ZEXT || operand.kind == EXPR_SEXT);
    return is_widened ? operand.a : node.a;
}

/* False if the expression depends on more than `variable`, which has the value `x`. */
static bool value_at(const struct exprs *exprs, expr_id id, expr_id variable, uint64_t x, unsigned steps,
                     uint64_t *value)
{
    struct expr node = expr_at(exprs, id);
    uint64_t a = 0, b = 0;
    *value = id == variable ? x : node.number;
    if (!id || id == variable || node.kind == EXPR_CONSTANT)
        return true;
    if (!steps || !node.a || node.c || !value_at(exprs, node.a, variable, x, steps - 1, &a) ||
        !value_at(exprs, node.b, variable, x, steps - 1, &b))
        return false;
    *value = expr_compute(exprs, &node, a, b, 0);
    return true;
}

/* NOLINTEND(misc-no-recursion) */

expr_id choice_between(struct exprs *exprs, expr_id test, expr_id if_true, expr_id if_false)
{
    struct expr equation = expr_at(exprs, test), left = expr_at(exprs, equation.a);
    uint64_t special, shortcut, term, general;
    if (equation.kind != EXPR_EQ || !if_false || !expr_is_constant(exprs, equation.b, &special) ||
        !expr_is_constant(exprs, if_true, &shortcut))
        return expr_select(exprs, test, if_true, if_false);
    bool is_sum = left.kind == EXPR_ADD && expr_is_constant(exprs, left.b, &term);
    bool agrees = value_at(exprs, if_false, is_sum ? left.a : equation.a,
                           is_sum ? low_bits(special - term, left.bits) : special, MAX_SEQUENCE, &general) &&
                  general == shortcut;
    return agrees ? if_false : expr_select(exprs, test, if_true, if_false);
}

/* The sequences are many, so none is matched. The divisor is measured, and the claim tried at the hardest values. */
expr_id quotient_in(struct exprs *exprs, expr_id id)
{
    struct expr node = expr_at(exprs, id);
    bool is_signed = node.kind == EXPR_SUB;
    expr_id dividend =
        is_signed || node.kind == EXPR_SHR_U || node.kind == EXPR_EXTRACT ? find_dividend(exprs, id, MAX_SEQUENCE) : 0;
    uint64_t largest = low_bits(UINT64_MAX, node.bits) >> is_signed, quotient;
    if (!dividend || expr_at(exprs, dividend).bits != node.bits ||
        !value_at(exprs, id, dividend, largest, MAX_SEQUENCE, &quotient) || !quotient || quotient > largest / 2)
        return 0;
    uint64_t divisor = largest / quotient, last = quotient * divisor;
    struct expr claim = {is_signed ? EXPR_DIV_S : EXPR_DIV_U, node.bits, .a = dividend};
    const uint64_t probes[] = {0,        1,    divisor - 1, divisor,  7 * divisor - 1, 7 * divisor,
                               last - 1, last, largest,     -divisor, 1 - divisor};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        uint64_t x = low_bits(probes[i], node.bits), value;
        value_at(exprs, id, dividend, x, MAX_SEQUENCE, &value);
        if (value != expr_compute(exprs, &claim, x, divisor, 0))
            return 0;
    }
    return expr_binary(exprs, claim.kind, dividend, expr_constant(exprs, node.bits, divisor));
}
