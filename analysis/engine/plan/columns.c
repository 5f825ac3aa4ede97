#include "analysis/engine/plan/columns.h"

#include <string.h>

WIDEST_VECTORS uint64_t *fill_column(uint64_t *numbers, uint32_t count, uint64_t number)
{
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = number;
    return numbers;
}

WIDEST_VECTORS uint32_t lanes_other_than(const uint64_t *numbers, uint64_t number)
{
    uint64_t bits = 0;
    for (uint64_t i = 0; i < WARP_SIZE; i++)
        bits |= (uint64_t)(numbers[i] != number) << i;
    return (uint32_t)bits;
}

WIDEST_VECTORS void copy_lanes(uint64_t *restrict to, const uint64_t *restrict from, uint32_t lanes)
{
    if (lanes == UINT32_MAX)
        memcpy(to, from, WARP_SIZE * sizeof *to);
    for (uint64_t i = 0; i < WARP_SIZE && lanes != UINT32_MAX; i++)
        to[i] ^= (to[i] ^ from[i]) & (0 - ((uint64_t)lanes >> i & 1));
}

/* The commonest ways in which some operands are the same in all threads get loops of their own. */
struct operands {
    struct column a, b, c;
    uint64_t name, mask;
    unsigned width;
    uint32_t count;
};

__attribute__((always_inline)) static inline void apply(enum value_kind kind, unsigned arity, uint64_t *restrict out,
                                                        struct operands in)
{
    const uint64_t *restrict a = in.a.each, *restrict b = in.b.each, *restrict c = in.c.each;
    if (arity == 1 || (!b && !c))
        for (uint32_t i = 0; i < in.count; i++)
            out[i] = arith(kind, in.width, in.name, a[i], in.b.same, in.c.same) & in.mask;
    else if (arity == 2 && !a)
        for (uint32_t i = 0; i < in.count; i++)
            out[i] = arith(kind, in.width, in.name, in.a.same, b[i], 0) & in.mask;
    else if (arity == 2 || !c)
        for (uint32_t i = 0; i < in.count; i++)
            out[i] = arith(kind, in.width, in.name, a[i], b[i], in.c.same) & in.mask;
    else if (!b)
        for (uint32_t i = 0; i < in.count; i++)
            out[i] = arith(kind, in.width, in.name, a[i], in.b.same, c[i]) & in.mask;
    else
        for (uint32_t i = 0; i < in.count; i++)
            out[i] = arith(kind, in.width, in.name, a[i], b[i], c[i]) & in.mask;
}

WIDEST_VECTORS static void apply_to_all(enum value_kind kind, uint64_t *out, const struct operands *in)
{
    switch (kind) {
#define OPERATION(id, name, arity, commutative)                                                                        \
    case VALUE_##id: apply(VALUE_##id, arity, out, *in); break;
        EACH_OPERATION(OPERATION)
#undef OPERATION
    default: break;
    }
}

/* Neighbours often have the same operands, and real floats are dear. */
static void compute_exactly(const struct formula *formula, uint64_t *out, struct operands in)
{
    for (uint32_t i = 0; i < in.count; i++) {
        uint64_t a = column_at(in.a, i), b = column_at(in.b, i), c = column_at(in.c, i);
        bool repeats = i && a == column_at(in.a, i - 1) && b == column_at(in.b, i - 1) && c == column_at(in.c, i - 1);
        out[i] = repeats ? out[i - 1] : compute_one(formula, a, b, c);
    }
}

/* No processor divides vectors, but a block's width is mostly a power of two. */
static enum value_kind without_division(enum value_kind kind, struct column *divisor)
{
    if ((kind != VALUE_DIV_U && kind != VALUE_REM_U) || divisor->each || __builtin_popcountll(divisor->same) != 1)
        return kind;
    divisor->same = kind == VALUE_DIV_U ? (uint64_t)__builtin_ctzll(divisor->same) : divisor->same - 1;
    return kind == VALUE_DIV_U ? VALUE_SHR_U : VALUE_AND;
}

void compute_column(const struct formula *formula, uint64_t *out, const struct column operands[3], uint32_t count,
                    uint64_t *spare)
{
    const struct value *value = formula->value;
    struct operands in = {operands[0], operands[1], operands[2], value->number, formula->mask, formula->width, count};
    if (formula->exact) {
        compute_exactly(formula, out, in);
        return;
    }
    if (!in.a.each && value->kind == VALUE_SELECT) {
        struct column chosen = in.a.same ? in.b : in.c;
        if (chosen.each)
            apply_to_all(VALUE_ZEXT, out, &(struct operands){chosen, .mask = in.mask, .count = count});
        else
            fill_column(out, count, chosen.same & in.mask);
        return;
    }
    if (!in.a.each && operations[value->kind].arity == 3)
        in.a.each = fill_column(spare, count, in.a.same);
    apply_to_all(without_division(value->kind, &in.b), out, &in);
}
