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
    return kind == VALUE_ZEXT || kind == VALUE_SEXT || kind == VALUE_EXTRACT || kind == VALUE_CONCAT;
}

/* An operand, a warp at a time. One that all threads share is spread over a single warp, which it never leaves. */
struct source {
    char *lanes;
    size_t step;
};

ALWAYS_INLINE struct source source_of(enum lanes lanes, const struct column *operand, uint32_t first_warp,
                                      union warp_room *spare)
{
    if (operand->lanes)
        return (struct source){(char *)operand->room + first_warp * bytes_per_warp(lanes), bytes_per_warp(lanes)};
    uint64_t same = operand->same;
    for (uint32_t i = 0; i < WARP_SIZE; i++)
        column_put(column_in(spare, lanes), i, same);
    return (struct source){(char *)spare, 0};
}

ALWAYS_INLINE uint64_t source_at(enum lanes lanes, struct source source, uint32_t lane)
{
    return column_at(column_in(source.lanes, lanes), lane);
}

/* The first four arguments are constants, so this is one plain loop. A comparison always gives masks. */
ALWAYS_INLINE void apply(enum value_kind kind, unsigned arity, enum lanes from, enum lanes to,
                         const struct formula *formula, char *restrict out, const struct column *const in[3],
                         struct range warps)
{
    union warp_room spare[3];
    struct source first = source_of(from, in[0], warps.first, &spare[0]);
    struct source second = arity > 1 ? source_of(from, in[1], warps.first, &spare[1]) : first;
    struct source third = arity > 2 ? source_of(from, in[2], warps.first, &spare[2]) : first;
    uint64_t name = formula->name, mask = formula->mask;
    unsigned width = formula->width;
    size_t step = bytes_per_warp(is_comparison(kind) ? BIT_LANES : to);
    out += warps.first * step;
    for (const char *end = out + warps.count * step; out != end; out += step) {
        uint32_t true_lanes = 0;
        for (uint32_t i = 0; i < WARP_SIZE; i++) {
            uint64_t a = source_at(from, first, i), b = source_at(from, second, i), c = source_at(from, third, i);
            uint64_t number = from == NARROW_LANES && to == NARROW_LANES
                                  ? narrow_arith(kind, width, name, (uint32_t)a, (uint32_t)b, (uint32_t)c)
                                  : arith(kind, width, name, a, b, c);
            if (is_comparison(kind))
                true_lanes |= (uint32_t)number << i;
            else
                column_put(column_in(out, to), i, number & mask);
        }
        if (is_comparison(kind))
            column_in(out, BIT_LANES).masks[0] = true_lanes;
        first.lanes += first.step;
        second.lanes += second.step;
        third.lanes += third.step;
    }
}

ALWAYS_INLINE void apply_any(enum lanes from, enum lanes to, const struct formula *formula, void *out,
                             const struct column *const in[3], struct range warps)
{
    switch (formula->kind) {
#define OPERATION(id, name, arity, commutative)                                                                        \
    case VALUE_##id:                                                                                                   \
        if (from == to || changes_width(VALUE_##id))                                                                   \
            apply(VALUE_##id, arity, from, to, formula, out, in, warps);                                               \
        break;
        EACH_OPERATION(OPERATION)
#undef OPERATION
    default: break;
    }
}

WIDEST_VECTORS static void loop_narrow(const struct formula *formula, void *out, const struct column *const in[3],
                                       struct range warps)
{
    apply_any(NARROW_LANES, NARROW_LANES, formula, out, in, warps);
}

WIDEST_VECTORS static void loop_wide(const struct formula *formula, void *out, const struct column *const in[3],
                                     struct range warps)
{
    apply_any(WIDE_LANES, WIDE_LANES, formula, out, in, warps);
}

WIDEST_VECTORS static void loop_across(const struct formula *formula, void *out, const struct column *const in[3],
                                       struct range warps)
{
    if (formula->method == BY_WIDENING_LOOP)
        apply_any(NARROW_LANES, WIDE_LANES, formula, out, in, warps);
    else
        apply_any(WIDE_LANES, NARROW_LANES, formula, out, in, warps);
}

__attribute__((noinline)) static void compute_by_warp(const struct formula *formula, void *out,
                                                      const struct column *const in[3], struct range warps)
{
    union warp_room spare[4];
    struct column wide[3], results = column_in(&spare[3], is_comparison(formula->kind) ? BIT_LANES : WIDE_LANES);
    for (uint32_t w = warps.first; w < warps.first + warps.count; w++) {
        for (size_t i = 0; i < COUNT_OF(wide); i++)
            if (in[i]->lanes || w == warps.first)
                wide[i] = column_as(WIDE_LANES, column_from_warp(*in[i], w), 1, &spare[i]);
        if (formula->is_exact)
            compute_floats(formula->exact, results.wide, (const uint64_t *[]){wide[0].wide, wide[1].wide, wide[2].wide},
                           formula->mask);
        else
            loop_wide(formula, results.room, (const struct column *[]){wide, wide + 1, wide + 2}, (struct range){0, 1});
        copy_column(column_from_warp(column_in(out, formula->lanes), w), results, 1);
    }
}

static inline uint32_t mask_at(const struct column *column, uint32_t warp)
{
    return column->lanes ? column->masks[warp] : 0 - (uint32_t)column->same;
}

static void combine_masks(enum value_kind kind, uint32_t *out, const struct column *const in[3], struct range warps)
{
    for (uint32_t w = warps.first; w < warps.first + warps.count; w++) {
        uint32_t a = mask_at(in[0], w), b = mask_at(in[1], w);
        out[w] = kind == VALUE_AND ? a & b : kind == VALUE_OR ? a | b : a ^ b;
    }
}

__attribute__((noinline)) static void choose(const struct formula *formula, void *out, const struct column *const in[3],
                                             struct range warps)
{
    struct column results = column_from_warp(column_in(out, formula->lanes), warps.first);
    struct column condition = column_from_warp(*in[0], warps.first);
    struct column if_true = column_from_warp(*in[1], warps.first), if_false = column_from_warp(*in[2], warps.first);
    copy_column(results, !condition.lanes && condition.same ? if_true : if_false, warps.count);
    if (condition.lanes)
        copy_lanes(results, if_true, condition.masks, warps.count);
}

/* No processor divides vectors, but a block's width is mostly a power of two. */
__attribute__((noinline)) static void divide_by_power_of_two(const struct formula *formula, void *out,
                                                             const struct column *const in[3], struct range warps)
{
    bool is_quotient = formula->kind == VALUE_DIV_U;
    struct formula cheaper = *formula;
    struct column second = uniform_column(is_quotient ? (uint64_t)__builtin_ctzll(in[1]->same) : in[1]->same - 1);
    cheaper.kind = is_quotient ? VALUE_SHR_U : VALUE_AND;
    (formula->method == BY_NARROW_LOOP ? loop_narrow : loop_wide)(
        &cheaper, out, (const struct column *[]){in[0], &second, in[2]}, warps);
}

static inline bool is_power_of_two(const struct column *column)
{
    return !column->lanes && column->same && !(column->same & (column->same - 1));
}

void compute_column(const struct formula *formula, void *out, const struct column *const operands[3],
                    struct range warps)
{
    if ((formula->kind == VALUE_DIV_U || formula->kind == VALUE_REM_U) &&
        (formula->method == BY_NARROW_LOOP || formula->method == BY_WIDE_LOOP) && is_power_of_two(operands[1])) {
        divide_by_power_of_two(formula, out, operands, warps);
        return;
    }
    switch (formula->method) {
    case BY_NARROW_LOOP: loop_narrow(formula, out, operands, warps); break;
    case BY_WIDE_LOOP: loop_wide(formula, out, operands, warps); break;
    case BY_WIDENING_LOOP:
    case BY_NARROWING_LOOP: loop_across(formula, out, operands, warps); break;
    case BY_MASKS: combine_masks(formula->kind, out, operands, warps); break;
    case BY_CHOICE: choose(formula, out, operands, warps); break;
    case BY_COPY:
        copy_column(column_from_warp(column_in(out, formula->lanes), warps.first),
                    column_from_warp(*operands[0], warps.first), warps.count);
        break;
    case BY_WARP: compute_by_warp(formula, out, operands, warps); break;
    }
}

/* A constant is in no lanes, so any will do that hold it. */
static bool are_all_in(enum lanes lanes, const struct kernel *kernel, const struct value *value)
{
    for (size_t i = 0; i < COUNT_OF(value->args) && value->args[i]; i++) {
        const struct value *operand = kernel_value(kernel, value->args[i]);
        if (operand->kind == VALUE_CONSTANT ? operand->number > bit_mask(lanes) : lanes_for(operand->bits) != lanes)
            return false;
    }
    return true;
}

static enum method method_for(const struct kernel *kernel, const struct value *value, const struct formula *formula)
{
    enum value_kind kind = formula->kind;
    enum lanes from = lanes_for(formula->width), to = formula->lanes;
    if (from == BIT_LANES) {
        bool is_logic = (kind == VALUE_AND || kind == VALUE_OR || kind == VALUE_XOR) && to == BIT_LANES &&
                        are_all_in(from, kernel, value);
        return is_logic ? BY_MASKS : kind == VALUE_SELECT ? BY_CHOICE : kind == VALUE_ZEXT ? BY_COPY : BY_WARP;
    }
    if (formula->is_exact || !are_all_in(from, kernel, value) || (to == BIT_LANES) != is_comparison(kind))
        return BY_WARP;
    if (to == from || is_comparison(kind))
        return from == NARROW_LANES ? BY_NARROW_LOOP : BY_WIDE_LOOP;
    return !changes_width(kind) ? BY_WARP : from == NARROW_LANES ? BY_WIDENING_LOOP : BY_NARROWING_LOOP;
}

struct formula formula_of(const struct kernel *kernel, value_id id, enum exactness exactness)
{
    /* A hash that stands in for an integer is kept small, as an index or a count would be. */
    enum { LARGEST_STAND_IN = 7 };
    const struct value *value = kernel_value(kernel, id);
    struct formula formula = {.kind = value->kind,
                              .lanes = lanes_for(value->bits),
                              .width = kernel_value(kernel, value->args[0])->bits,
                              .is_float = value->is_float,
                              .is_exact = exactness == EXACT_OPERATION,
                              .mask = bit_mask(value->bits),
                              .name = value->number};
    if (formula.is_exact)
        formula.exact = value_site(kernel, id)->insn->mnemonic;
    else if (value_is_opaque(value) && !value->is_float)
        formula.mask &= LARGEST_STAND_IN;
    formula.method = method_for(kernel, value, &formula);
    return formula;
}
