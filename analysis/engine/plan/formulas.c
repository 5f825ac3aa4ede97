#include "analysis/engine/plan/formulas.h"

static inline int32_t narrow_signed(uint32_t x, unsigned width)
{
    return (int32_t)((x ^ (uint32_t)sign_bit(width)) - (uint32_t)sign_bit(width));
}

/* `arith` for up to 32 bits. The compiler narrows most operations by itself, and the rest are spelled out. */
ALWAYS_INLINE uint32_t narrow_arith(enum value_kind kind, unsigned width, uint64_t name, uint32_t a, uint32_t b,
                                    uint32_t c)
{
    int32_t signed_a = narrow_signed(a, width), signed_b = narrow_signed(b, width);
    switch (kind) {
    case VALUE_MULHI_U: return (uint32_t)((uint64_t)a * b >> width);
    case VALUE_MULHI_S: return (uint32_t)((uint64_t)((int64_t)signed_a * signed_b) >> width);
    case VALUE_MIN_S: return signed_a < signed_b ? a : b;
    case VALUE_MAX_S: return signed_a < signed_b ? b : a;
    case VALUE_SHL: return b < 32 ? a << b : 0;
    case VALUE_SHR_U:
    case VALUE_EXTRACT: return b < 32 ? a >> b : 0;
    case VALUE_SHR_S: return (uint32_t)(signed_a >> (b < 32 ? b : 31));
    case VALUE_LT_S: return signed_a < signed_b;
    case VALUE_SEXT: return (uint32_t)signed_a;
    default: return (uint32_t)arith(kind, width, name, a, b, c);
    }
}

static inline bool is_comparison(enum value_kind kind)
{
    return kind >= VALUE_EQ && kind <= VALUE_FLOAT_LT;
}

/* Whether it has loops from one width of lanes to the other. */
static inline bool changes_width(enum value_kind kind)
{
    return is_comparison(kind) || (kind >= VALUE_ZEXT && kind <= VALUE_CONCAT);
}

/* An operand, a warp at a time. One that all threads share is spread over a single warp, which it never leaves. */
struct source {
    char *lanes;
    size_t step;
};

ALWAYS_INLINE struct source source_of(enum lanes lanes, struct column operand, union warp_room *spare)
{
    if (operand.lanes)
        return (struct source){operand.room, bytes_per_warp(lanes)};
    for (uint32_t i = 0; i < WARP_SIZE; i++)
        column_put(column_in(spare, lanes), i, operand.same);
    return (struct source){(char *)spare, 0};
}

ALWAYS_INLINE uint64_t source_at(enum lanes lanes, struct source source, size_t warp, uint32_t lane)
{
    return column_at(column_in(source.lanes + warp * source.step, lanes), lane);
}

/* The first four arguments are constants, so this is one plain loop. A comparison always gives masks. */
ALWAYS_INLINE void apply(enum value_kind kind, unsigned arity, enum lanes from, enum lanes to,
                         const struct formula *formula, void *restrict out, const struct column in[3], uint32_t warps)
{
    union warp_room spare[3];
    struct source first = source_of(from, in[0], &spare[0]);
    struct source second = arity > 1 ? source_of(from, in[1], &spare[1]) : first;
    struct source third = arity > 2 ? source_of(from, in[2], &spare[2]) : first;
    uint64_t name = formula->name, mask = formula->mask;
    unsigned width = formula->width;
    for (uint32_t w = 0; w < warps; w++) {
        struct column results = column_from_warp(column_in(out, to), w);
        uint32_t true_lanes = 0;
        for (uint32_t i = 0; i < WARP_SIZE; i++) {
            uint64_t a = source_at(from, first, w, i), b = source_at(from, second, w, i),
                     c = source_at(from, third, w, i);
            uint64_t number = from == NARROW_LANES && to == NARROW_LANES
                                  ? narrow_arith(kind, width, name, (uint32_t)a, (uint32_t)b, (uint32_t)c)
                                  : arith(kind, width, name, a, b, c);
            if (is_comparison(kind))
                true_lanes |= (uint32_t)number << i;
            else
                column_put(results, i, number & mask);
        }
        if (is_comparison(kind))
            ((uint32_t *)out)[w] = true_lanes;
    }
}

#define OPERATION(id, name, arity, commutative)                                                                        \
    case VALUE_##id:                                                                                                   \
        if (from == to || changes_width(VALUE_##id))                                                                   \
            apply(VALUE_##id, arity, from, to, formula, out, in, warps);                                               \
        break;

ALWAYS_INLINE void apply_any(enum lanes from, enum lanes to, const struct formula *formula, void *out,
                             const struct column in[3], uint32_t warps)
{
    switch (formula->kind) {
        EACH_OPERATION(OPERATION)
    default: break;
    }
}

/* The operands are in lanes of one width, or in none. */
WIDEST_VECTORS static void compute_lanes(const struct formula *formula, enum lanes from, struct column out,
                                         const struct column in[3], uint32_t warps)
{
    if (from == NARROW_LANES && out.lanes != WIDE_LANES)
        apply_any(NARROW_LANES, NARROW_LANES, formula, out.room, in, warps);
    else if (from == NARROW_LANES)
        apply_any(NARROW_LANES, WIDE_LANES, formula, out.room, in, warps);
    else if (out.lanes != WIDE_LANES)
        apply_any(WIDE_LANES, NARROW_LANES, formula, out.room, in, warps);
    else
        apply_any(WIDE_LANES, WIDE_LANES, formula, out.room, in, warps);
}

/* Takes any mixture of lanes, by way of wide ones. */
__attribute__((noinline)) static void compute_by_warp(const struct formula *formula, struct column out,
                                                      const struct column in[3], uint32_t warps)
{
    union warp_room spare[4];
    struct column wide[3], results = column_in(&spare[3], is_comparison(formula->kind) ? BIT_LANES : WIDE_LANES);
    for (uint32_t w = 0; w < warps; w++) {
        for (size_t i = 0; i < COUNT_OF(wide); i++)
            if (in[i].lanes || !w)
                wide[i] = column_as(WIDE_LANES, column_from_warp(in[i], w), 1, &spare[i]);
        if (formula->exact)
            compute_floats(formula->exact, results.wide, (const uint64_t *[]){wide[0].wide, wide[1].wide, wide[2].wide},
                           formula->mask);
        else
            compute_lanes(formula, WIDE_LANES, results, wide, 1);
        copy_column(column_from_warp(out, w), results, 1);
    }
}

static inline bool suits(enum lanes lanes, struct column operand)
{
    return operand.lanes ? operand.lanes == lanes : lanes == WIDE_LANES || operand.same <= UINT32_MAX;
}

static inline void compute_arithmetic(const struct formula *formula, struct column out, const struct column in[3],
                                      uint32_t warps)
{
    enum lanes from = formula->width > NARROW_LANES ? WIDE_LANES : NARROW_LANES;
    bool has_loop = changes_width(formula->kind) ? (out.lanes == BIT_LANES) == is_comparison(formula->kind)
                                                 : out.lanes == from && !formula->exact;
    if (has_loop && suits(from, in[0]) && suits(from, in[1]) && suits(from, in[2]))
        compute_lanes(formula, from, out, in, warps);
    else
        compute_by_warp(formula, out, in, warps);
}

static void combine_predicates(enum value_kind kind, uint32_t *out, const struct column in[3], uint32_t warps)
{
    for (uint32_t w = 0; w < warps; w++) {
        uint32_t a = true_lanes(in[0], w), b = true_lanes(in[1], w);
        out[w] = kind == VALUE_AND ? a & b : kind == VALUE_OR ? a | b : a ^ b;
    }
}

static void select_lanes(struct column out, const struct column in[3], uint32_t warps)
{
    copy_column(out, in[!in[0].lanes && in[0].same ? 1 : 2], warps);
    if (in[0].lanes)
        copy_lanes(out, in[1], in[0].masks, warps);
}

static bool is_division_by_power_of_two(enum value_kind kind, struct column divisor)
{
    return (kind == VALUE_DIV_U || kind == VALUE_REM_U) && !divisor.lanes && divisor.same &&
           !(divisor.same & (divisor.same - 1));
}

void compute_column(const struct formula *formula, struct column out, const struct column operands[3], uint32_t warps)
{
    enum value_kind kind = formula->kind;
    if (formula->width == 1 && kind >= VALUE_AND && kind <= VALUE_XOR) {
        combine_predicates(kind, out.masks, operands, warps);
    } else if (formula->width == 1 && kind == VALUE_SELECT) {
        select_lanes(out, operands, warps);
    } else if (formula->width == 1 && kind == VALUE_ZEXT) {
        copy_column(out, operands[0], warps);
    } else if (is_division_by_power_of_two(kind, operands[1])) {
        /* No processor divides vectors, but a block's width is mostly such a number. */
        struct formula cheaper = *formula;
        uint64_t divisor = operands[1].same;
        cheaper.kind = kind == VALUE_DIV_U ? VALUE_SHR_U : VALUE_AND;
        divisor = kind == VALUE_DIV_U ? (uint64_t)__builtin_ctzll(divisor) : divisor - 1;
        compute_arithmetic(&cheaper, out, (struct column[3]){operands[0], uniform_column(divisor)}, warps);
    } else {
        compute_arithmetic(formula, out, operands, warps);
    }
}
