#include "analysis/engine/plan/columns.h"

#include <string.h>

uint64_t *new_column(struct arena *arena, uint32_t count)
{
    enum { CACHE_LINE = 64 };
    uint64_t *room = arena_alloc(arena, count + CACHE_LINE / sizeof *room, sizeof *room);
    return room + -(uintptr_t)room % CACHE_LINE / sizeof *room;
}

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
__attribute__((always_inline)) static inline void apply(enum value_kind kind, unsigned arity,
                                                        const struct formula *formula, uint64_t *restrict out,
                                                        const struct column in[3], size_t count)
{
    const uint64_t *restrict a = in[0].each, *restrict b = in[1].each, *restrict c = in[2].each;
    uint64_t same_a = in[0].same, same_b = in[1].same, same_c = in[2].same, name = formula->name, mask = formula->mask;
    unsigned width = formula->width;
    if (arity == 1 || (!b && !c))
        for (size_t i = 0; i < count; i++)
            out[i] = arith(kind, width, name, a[i], same_b, same_c) & mask;
    else if (arity == 2 && !a)
        for (size_t i = 0; i < count; i++)
            out[i] = arith(kind, width, name, same_a, b[i], 0) & mask;
    else if (arity == 2 || !c)
        for (size_t i = 0; i < count; i++)
            out[i] = arith(kind, width, name, a[i], b[i], same_c) & mask;
    else if (!b)
        for (size_t i = 0; i < count; i++)
            out[i] = arith(kind, width, name, a[i], same_b, c[i]) & mask;
    else
        for (size_t i = 0; i < count; i++)
            out[i] = arith(kind, width, name, a[i], b[i], c[i]) & mask;
}

/* Counting in warps tells the compiler that its vectors leave nothing over. */
WIDEST_VECTORS static void apply_to_all(enum value_kind kind, const struct formula *formula, uint64_t *out,
                                        const struct column in[3], uint32_t warps)
{
    switch (kind) {
#define OPERATION(id, name, arity, commutative)                                                                        \
    case VALUE_##id: apply(VALUE_##id, arity, formula, out, in, (size_t)warps *WARP_SIZE); break;
        EACH_OPERATION(OPERATION)
#undef OPERATION
    default: break;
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

static void compute_exactly(const struct formula *formula, uint64_t *out, const struct column in[3], uint32_t count)
{
    uint64_t spread[3][WARP_SIZE];
    for (size_t i = 0; i < COUNT_OF(spread); i++)
        fill_column(spread[i], WARP_SIZE, in[i].same);
    for (size_t first = 0; first < count; first += WARP_SIZE) {
        const uint64_t *operands[3];
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            operands[i] = in[i].each ? &in[i].each[first] : spread[i];
        compute_floats(formula->exact, &out[first], operands, WARP_SIZE);
    }
    for (uint32_t i = 0; i < count; i++)
        out[i] &= formula->mask;
}

void compute_column(const struct formula *formula, uint64_t *out, struct column operands[3], uint32_t count,
                    uint64_t *spare)
{
    if (formula->exact) {
        compute_exactly(formula, out, operands, count);
        return;
    }
    if (!operands[0].each && formula->kind == VALUE_SELECT) {
        const struct column *chosen = &operands[operands[0].same ? 1 : 2];
        if (chosen->each)
            apply_to_all(VALUE_ZEXT, formula, out, (struct column[3]){{chosen->each}}, count / WARP_SIZE);
        else
            fill_column(out, count, chosen->same & formula->mask);
        return;
    }
    if (!operands[0].each && operations[formula->kind].arity == 3)
        operands[0].each = fill_column(spare, count, operands[0].same);
    apply_to_all(without_division(formula->kind, &operands[1]), formula, out, operands, count / WARP_SIZE);
}
