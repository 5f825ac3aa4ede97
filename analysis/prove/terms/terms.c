#include "analysis/prove/terms/terms.h"

#include "analysis/ir/simplify.h"
#include "analysis/launch/launch.h"
#include "analysis/prove/terms/bounds.h"
#include "support/hash.h"

enum { COST_OF_A_TERM = 100, COST_OF_A_NUMBER = 3, EXPECTED_TERMS = 256, DEEPEST_CONDITION = 6, MOST_PARTS = 20 };

static uint64_t *new_numbers(struct terms *terms)
{
    terms->work += (uint64_t)COST_OF_A_NUMBER * terms->threads;
    return arena_alloc(terms->values.arena, terms->threads, sizeof(uint64_t));
}

/* NOLINTBEGIN(misc-no-recursion): only an offset from a base that has its numbers is put off */
static const uint64_t *compute_numbers(struct terms *terms, term id)
{
    const struct value value = *term_at(terms, id);
    uint64_t *numbers = new_numbers(terms), all = bit_mask(value.bits);
    uint32_t count = terms->threads;
    if (value.kind == VALUE_CONSTANT) {
        for (uint32_t t = 0; t < count; t++)
            numbers[t] = value.number;
        return numbers;
    }

    /* A constant operand, or an absent one, is read in place. */
    const uint64_t *in[3];
    uint32_t step[3];
    for (unsigned i = 0; i < 3; i++) {
        step[i] = value.args[i] && !term_is_constant(terms, value.args[i]);
        in[i] = step[i] ? term_numbers(terms, value.args[i]) : &term_at(terms, value.args[i])->number;
    }
    unsigned width = term_at(terms, value.args[0])->bits;
    switch (value.kind) {
#define OPERATION(id, ...)                                                                                             \
    case VALUE_##id:                                                                                                   \
        for (size_t t = 0; t < count; t++)                                                                             \
            numbers[t] =                                                                                               \
                all & arith(VALUE_##id, width, 0, in[0][t * step[0]], in[1][t * step[1]], in[2][t * step[2]]);         \
        break;
        EACH_OPERATION(OPERATION)
#undef OPERATION
    default: break;
    }
    return numbers;
}

const uint64_t *term_numbers(struct terms *terms, term id)
{
    if (!terms->traits.items[id].numbers)
        terms->traits.items[id].numbers = compute_numbers(terms, id);
    return terms->traits.items[id].numbers;
}
/* NOLINTEND(misc-no-recursion) */

static void measure(struct terms *terms, term id)
{
    const uint64_t *numbers = term_numbers(terms, id);
    struct bounds bounds = {UINT64_MAX, 0, 0};
    uint64_t within_warps = 0;
    for (uint32_t t = 0; t < terms->threads; t++) {
        bounds.low = numbers[t] < bounds.low ? numbers[t] : bounds.low;
        bounds.high = numbers[t] > bounds.high ? numbers[t] : bounds.high;
        bounds.ones |= numbers[t];
        within_warps |= numbers[t] ^ numbers[t - t % WARP_SIZE];
    }
    terms->traits.items[id].bounds = bounds;
    terms->traits.items[id].sharing = within_warps ? OWN_TO_THREAD : SAME_IN_WARP;
}

static void describe(struct terms *terms, term id)
{
    const struct value *value = term_at(terms, id);
    struct term_traits traits = {.bounds = {value->number, value->number, value->number}, .is_concrete = true};
    if (value_is_operation(value)) {
        traits.bounds = operation_bounds(terms, value);
        traits.is_concrete = !value_is_opaque(value);
        for (unsigned i = 0; i < 3; i++) {
            traits.sharing = narrower(traits.sharing, term_traits(terms, value->args[i])->sharing);
            traits.is_concrete &= term_traits(terms, value->args[i])->is_concrete;
        }
    }
    vec_push(terms->values.arena, &terms->traits, traits);
    terms->work += COST_OF_A_TERM;

    /* Most terms are a base plus an offset, and nobody asks for their numbers. */
    bool is_offset = value->kind == VALUE_ADD && term_is_constant(terms, value->args[1]);
    if (traits.is_concrete && value_is_operation(value) && !is_offset)
        measure(terms, id);
}

/* Describes all that was added to the table on the way to `id`. */
static term finish(struct terms *terms, term id)
{
    while (terms->traits.count < terms->values.count)
        describe(terms, terms->traits.count);
    struct bounds bounds = term_traits(terms, id)->bounds;
    if (bounds.low != bounds.high || term_is_constant(terms, id))
        return id;
    id = value_constant(&terms->values, term_at(terms, id)->bits, bounds.low);
    if (terms->traits.count < terms->values.count)
        describe(terms, id);
    return id;
}

term term_constant(struct terms *terms, unsigned bits, uint64_t number)
{
    return finish(terms, value_constant(&terms->values, bits, number));
}

term term_symbol(struct terms *terms, unsigned bits, enum sharing sharing, struct bounds bounds)
{
    term id = value_unique(&terms->values, (struct value){.kind = VALUE_EXTERNAL, .bits = (uint8_t)bits});
    vec_push(terms->values.arena, &terms->traits, (struct term_traits){.bounds = bounds, .sharing = sharing});
    terms->work += COST_OF_A_TERM;
    return finish(terms, id);
}

void terms_init(struct terms *terms, struct arena *arena, uint32_t threads)
{
    *terms = (struct terms){.threads = threads};
    values_init(&terms->values, arena, EXPECTED_TERMS);
    finish(terms, TRUE_VALUE);
    terms->thread = term_symbol(terms, 32, OWN_TO_THREAD, between(0, threads - 1));
    uint64_t *numbers = new_numbers(terms);
    for (uint32_t t = 0; t < threads; t++)
        numbers[t] = t;
    terms->traits.items[terms->thread].numbers = numbers;
    terms->traits.items[terms->thread].is_concrete = true;
}

term term_function(struct terms *terms, uint64_t name, unsigned bits, const term args[3])
{
    struct value value = {
        .kind = VALUE_OPAQUE, .bits = (uint8_t)bits, .args = {args[0], args[1], args[2]}, .number = name};
    return finish(terms, value_intern(&terms->values, value));
}

static bool is_natural(const struct terms *terms, term id)
{
    return term_traits(terms, id)->bounds.high < sign_bit(term_at(terms, id)->bits);
}

/* With no negative operand, a signed operation is the unsigned one, of which more is known. */
static enum value_kind without_sign(const struct terms *terms, enum value_kind kind, term a, term b)
{
    if (!is_natural(terms, a) || (kind != VALUE_SHR_S && !is_natural(terms, b)))
        return kind;
    switch (kind) {
    case VALUE_MULHI_S: return VALUE_MULHI_U;
    case VALUE_DIV_S: return VALUE_DIV_U;
    case VALUE_REM_S: return VALUE_REM_U;
    case VALUE_MIN_S: return VALUE_MIN_U;
    case VALUE_MAX_S: return VALUE_MAX_U;
    case VALUE_SHR_S: return VALUE_SHR_U;
    case VALUE_LT_S: return VALUE_LT_U;
    default: return kind;
    }
}

term term_binary(struct terms *terms, enum value_kind kind, term a, term b)
{
    kind = without_sign(terms, kind, a, b);
    uint64_t divisor = term_is_constant(terms, b) ? term_at(terms, b)->number : 0;
    if (kind == VALUE_DIV_U && __builtin_popcountll(divisor) == 1)
        return finish(terms, make_with(&terms->values, VALUE_SHR_U, a, (uint64_t)__builtin_ctzll(divisor)));
    if (kind == VALUE_REM_U && __builtin_popcountll(divisor) == 1)
        return finish(terms, make_with(&terms->values, VALUE_AND, a, divisor - 1));
    if (kind == VALUE_AND && term_is_constant(terms, b) && !(term_traits(terms, a)->bounds.ones & ~divisor))
        return a;
    return finish(terms, make_binary(&terms->values, kind, a, b));
}

term term_with(struct terms *terms, enum value_kind kind, term a, uint64_t b)
{
    bool shifts = kind == VALUE_SHL || kind == VALUE_SHR_U || kind == VALUE_SHR_S;
    return term_binary(terms, kind, a, term_constant(terms, shifts ? 32 : term_at(terms, a)->bits, b));
}

term term_not(struct terms *terms, term a)
{
    return finish(terms, make_not(&terms->values, a));
}

term term_select(struct terms *terms, term condition, term if_true, term if_false)
{
    return finish(terms, make_select(&terms->values, condition, if_true, if_false));
}

term term_resize(struct terms *terms, term a, unsigned bits)
{
    return finish(terms, make_resize(&terms->values, a, bits, false));
}

term term_like(struct terms *terms, struct value model, const term args[3])
{
    struct values *values = &terms->values;
    term a = args[0], b = args[1], c = args[2];
    if (value_is_opaque(&model) || model.kind == VALUE_FLOAT_EQ || model.kind == VALUE_FLOAT_LT)
        return term_function(terms, hash_number(model.number, model.kind), model.bits, args);
    switch (model.kind) {
    case VALUE_SELECT: return term_select(terms, a, b, c);
    case VALUE_ZEXT: return term_resize(terms, a, model.bits);
    case VALUE_SEXT: return finish(terms, make_resize(values, a, model.bits, !is_natural(terms, a)));
    case VALUE_EXTRACT: return finish(terms, make_extract(values, a, (unsigned)term_at(terms, b)->number, model.bits));
    case VALUE_CONCAT: return finish(terms, make_concat(values, a, b));
    case VALUE_TO_GENERIC: return term_binary(terms, VALUE_ADD, a, b);
    case VALUE_POPC:
    case VALUE_CLZ:
    case VALUE_BREV:
    case VALUE_PRMT: return finish(terms, make_plain(values, model.kind, model.bits, a, b, c));
    default: return term_binary(terms, model.kind, a, b);
    }
}

/* Opens the latest sum first, so that no part is opened which both sides have. */
term term_difference(struct terms *terms, term a, term b)
{
    term parts[MOST_PARTS] = {a, b};
    bool is_taken[MOST_PARTS] = {false, true};
    uint32_t count = 2;
    for (;;) {
        uint32_t latest = MOST_PARTS;
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t j = i + 1; j < count; j++)
                if (parts[i] == parts[j] && is_taken[i] != is_taken[j])
                    parts[i] = parts[j] = NO_VALUE;
            if (term_at(terms, parts[i])->kind == VALUE_ADD && (latest == MOST_PARTS || parts[i] > parts[latest]))
                latest = i;
        }
        if (latest == MOST_PARTS || count == MOST_PARTS)
            break;
        is_taken[count] = is_taken[latest];
        parts[count++] = term_at(terms, parts[latest])->args[1];
        parts[latest] = term_at(terms, parts[latest])->args[0];
    }
    term zero = term_constant(terms, term_at(terms, a)->bits, 0), sums[2] = {zero, zero};
    for (uint32_t i = 0; i < count; i++)
        if (parts[i])
            sums[is_taken[i]] = term_binary(terms, VALUE_ADD, sums[is_taken[i]], parts[i]);
    return term_binary(terms, VALUE_SUB, sums[0], sums[1]);
}

/*
 * A concrete predicate that holds wherever `id` is `outcome`.
 * NOLINTNEXTLINE(misc-no-recursion): DEEPEST_CONDITION bounds it */
static term possible(struct terms *terms, term id, bool outcome, unsigned depth)
{
    if (term_traits(terms, id)->is_concrete)
        return outcome ? id : term_not(terms, id);
    bool negated;
    const struct value value = *term_at(terms, value_split_not(&terms->values, id, &negated));
    outcome ^= negated;
    if (depth == DEEPEST_CONDITION || (value.kind != VALUE_AND && value.kind != VALUE_OR))
        return TRUE_VALUE;
    term a = possible(terms, value.args[0], outcome, depth + 1), b = possible(terms, value.args[1], outcome, depth + 1);
    return (value.kind == VALUE_AND) == outcome ? term_and(terms, a, b) : term_or(terms, a, b);
}

term term_possible(struct terms *terms, term condition)
{
    return possible(terms, condition, true, 0);
}

term term_has_lane(struct terms *terms, term mask, term thread)
{
    if (value_is_constant(&terms->values, mask, UINT64_MAX))
        return TRUE_VALUE;
    term lane = term_with(terms, VALUE_AND, thread, WARP_SIZE - 1);
    return term_resize(terms, term_binary(terms, VALUE_SHR_U, mask, lane), 1);
}
