#include "analysis/prove/decide/circuit.h"

enum { COST_OF_A_GATE = 24, LITERAL_BITS = 21, MOST_LITERALS = 1 << (LITERAL_BITS - 1) };

/* The lowest bit comes first. */
struct word {
    literal *bits;
    unsigned count;
};

/* Once the budget is spent its gates are wrong, and it is not solved. */
struct circuit {
    struct arena *arena;
    struct sat *sat;
    struct map gates;
    int64_t budget;
};

/* The output of the gate `x ? y : z`. Returns whether it is new, and so needs its clauses. */
static bool find_gate(struct circuit *c, literal x, literal y, literal z, literal *out)
{
    *out = NEVER;
    if (c->budget <= 0)
        return false;
    uint32_t *gate = map_slot(c->arena, &c->gates, ((uint64_t)x << LITERAL_BITS | y) << LITERAL_BITS | z);
    bool is_new = !*gate;
    if (is_new) {
        *gate = sat_variable(c->sat, false);
        c->budget = *gate < MOST_LITERALS ? c->budget - COST_OF_A_GATE : 0;
    }
    *out = *gate;
    return is_new;
}

static literal both(struct circuit *c, literal a, literal b)
{
    literal x = a < b ? a : b, y = a < b ? b : a, out;
    if (x == ALWAYS || x == y)
        return y;
    if (x == NEVER || x == (y ^ 1))
        return NEVER;
    if (find_gate(c, x, y, NEVER, &out)) {
        sat_require(c->sat, x ^ 1, y ^ 1, out);
        sat_require(c->sat, x, out ^ 1, NEVER);
        sat_require(c->sat, y, out ^ 1, NEVER);
    }
    return out;
}

static literal either(struct circuit *c, literal a, literal b)
{
    return both(c, a ^ 1, b ^ 1) ^ 1;
}

static literal choose(struct circuit *c, literal x, literal y, literal z)
{
    if (y == z)
        return y;
    if (x <= NEVER || y <= NEVER || z <= NEVER || x / 2 == y / 2 || x / 2 == z / 2)
        return either(c, both(c, x, y), both(c, x ^ 1, z));
    literal out;
    if (find_gate(c, x, y, z, &out)) {
        sat_require(c->sat, x ^ 1, y ^ 1, out);
        sat_require(c->sat, x ^ 1, y, out ^ 1);
        sat_require(c->sat, x, z ^ 1, out);
        sat_require(c->sat, x, z, out ^ 1);
    }
    return out;
}

static literal differ(struct circuit *c, literal a, literal b)
{
    literal x = (a < b ? a : b) & ~1U, y = (a < b ? b : a) & ~1U;
    return choose(c, x, y ^ 1, y) ^ ((a ^ b) & 1);
}

static struct word filled(struct circuit *c, unsigned count, literal bit)
{
    struct word word = {arena_alloc(c->arena, count, sizeof(literal)), count};
    for (unsigned i = 0; i < count; i++)
        word.bits[i] = bit;
    c->budget -= count / 4;
    return word;
}

static struct word constant(struct circuit *c, unsigned count, uint64_t number)
{
    struct word word = filled(c, count, NEVER);
    for (unsigned i = 0; i < count; i++)
        word.bits[i] = number >> i & 1 ? ALWAYS : NEVER;
    return word;
}

static literal top_bit(struct word a)
{
    return a.bits[a.count - 1];
}

/* `count` bits from `lowest` on. Below bit 0 there are zeros, and past the end there is `fill`. */
static struct word window(struct circuit *c, struct word a, int lowest, unsigned count, literal fill)
{
    struct word word = filled(c, count, NEVER);
    for (int i = lowest < 0 ? -lowest : 0; i < (int)count; i++)
        word.bits[i] = lowest + i < (int)a.count ? a.bits[lowest + i] : fill;
    return word;
}

static struct word bitwise(struct circuit *c, literal (*gate)(struct circuit *, literal, literal), struct word a,
                           struct word b)
{
    struct word word = filled(c, a.count, NEVER);
    for (unsigned i = 0; i < a.count; i++)
        word.bits[i] = gate(c, a.bits[i], b.bits[i]);
    return word;
}

static struct word pick(struct circuit *c, literal condition, struct word a, struct word b)
{
    struct word word = filled(c, a.count, NEVER);
    for (unsigned i = 0; i < a.count; i++)
        word.bits[i] = choose(c, condition, a.bits[i], b.bits[i]);
    return word;
}

static struct word add(struct circuit *c, struct word a, struct word b, bool subtracts)
{
    struct word word = filled(c, a.count, NEVER);
    literal carry = subtracts ? ALWAYS : NEVER;
    for (unsigned i = 0; i < a.count; i++) {
        literal half = differ(c, a.bits[i], b.bits[i] ^ subtracts);
        word.bits[i] = differ(c, half, carry);
        carry = choose(c, half, carry, a.bits[i]);
    }
    return word;
}

static struct word negated_if(struct circuit *c, literal condition, struct word a)
{
    return pick(c, condition, add(c, filled(c, a.count, NEVER), a, true), a);
}

static literal less(struct circuit *c, struct word a, struct word b, bool is_signed)
{
    literal result = NEVER;
    for (unsigned i = 0; i < a.count; i++)
        result = choose(c, differ(c, a.bits[i], b.bits[i]), b.bits[i] ^ (is_signed && i + 1 == a.count), result);
    return result;
}

static literal equal(struct circuit *c, struct word a, struct word b)
{
    literal result = ALWAYS;
    for (unsigned i = 0; i < a.count; i++)
        result = both(c, result, differ(c, a.bits[i], b.bits[i]) ^ 1);
    return result;
}

static struct word multiply(struct circuit *c, struct word a, struct word b)
{
    /* A negative constant has many ones, and its negation few. */
    bool negates = top_bit(b) == ALWAYS;
    b = negated_if(c, negates ? ALWAYS : NEVER, b);
    struct word zero = filled(c, a.count, NEVER), product = zero;
    for (unsigned i = 0; i < a.count && c->budget > 0; i++)
        if (b.bits[i] != NEVER)
            product = add(c, product, pick(c, b.bits[i], window(c, a, -(int)i, a.count, NEVER), zero), negates);
    return product;
}

static struct word multiply_high(struct circuit *c, struct word a, struct word b, bool is_signed)
{
    struct word product = multiply(c, window(c, a, 0, 2 * a.count, is_signed ? top_bit(a) : NEVER),
                                   window(c, b, 0, 2 * a.count, is_signed ? top_bit(b) : NEVER));
    return window(c, product, (int)a.count, a.count, NEVER);
}

static struct word divide(struct circuit *c, struct word a, struct word b, bool wants_rest)
{
    /* With a divisor that cannot be 0, the rest is no wider than it. */
    unsigned width = a.count;
    while (width > 1 && b.bits[width - 1] == NEVER)
        width--;
    width = b.bits[width - 1] == ALWAYS ? width : a.count;
    struct word quotient = filled(c, a.count, NEVER), rest = filled(c, width, NEVER);
    b = window(c, b, 0, width + 1, NEVER);
    for (unsigned i = a.count; i-- > 0 && c->budget > 0;) {
        rest = window(c, rest, -1, width + 1, NEVER);
        rest.bits[0] = a.bits[i];
        quotient.bits[i] = less(c, rest, b, false) ^ 1;
        rest = pick(c, quotient.bits[i], add(c, rest, b, true), rest);
    }
    return wants_rest ? window(c, rest, 0, a.count, NEVER) : quotient;
}

/* A quotient by 0 is all ones, as in `arith`. */
static struct word divide_with_signs(struct circuit *c, struct word a, struct word b, bool wants_rest)
{
    struct word result = divide(c, negated_if(c, top_bit(a), a), negated_if(c, top_bit(b), b), wants_rest);
    literal opposed = both(c, differ(c, top_bit(a), top_bit(b)), equal(c, b, filled(c, b.count, NEVER)) ^ 1);
    return negated_if(c, wants_rest ? top_bit(a) : opposed, result);
}

static struct word shift(struct circuit *c, struct word a, struct word count, int direction, literal fill)
{
    enum { PAST_ANY_WIDTH = 7 };
    for (unsigned i = 0; i < count.count; i++)
        if (count.bits[i] != NEVER)
            a = pick(c, count.bits[i],
                     window(c, a, direction * (1 << (i < PAST_ANY_WIDTH ? i : PAST_ANY_WIDTH)), a.count, fill), a);
    return a;
}

static struct word leading_zeros(struct circuit *c, struct word a, unsigned bits)
{
    struct word count = constant(c, bits, a.count);
    for (unsigned i = 0; i < a.count; i++)
        count = pick(c, a.bits[i], constant(c, bits, a.count - 1 - i), count);
    return count;
}

static struct word operate(struct circuit *c, const struct value *value, const struct word in[3])
{
    struct word a = in[0], b = in[1];
    enum value_kind kind = value->kind;
    switch (kind) {
    case VALUE_ADD:
    case VALUE_SUB: return add(c, a, b, kind == VALUE_SUB);
    case VALUE_MUL: return multiply(c, a, b);
    case VALUE_MULHI_U:
    case VALUE_MULHI_S: return multiply_high(c, a, b, kind == VALUE_MULHI_S);
    case VALUE_DIV_U:
    case VALUE_REM_U: return divide(c, a, b, kind == VALUE_REM_U);
    case VALUE_DIV_S:
    case VALUE_REM_S: return divide_with_signs(c, a, b, kind == VALUE_REM_S);
    case VALUE_MIN_U:
    case VALUE_MIN_S: return pick(c, less(c, a, b, kind == VALUE_MIN_S), a, b);
    case VALUE_MAX_U:
    case VALUE_MAX_S: return pick(c, less(c, a, b, kind == VALUE_MAX_S), b, a);
    case VALUE_AND: return bitwise(c, both, a, b);
    case VALUE_OR: return bitwise(c, either, a, b);
    case VALUE_XOR: return bitwise(c, differ, a, b);
    case VALUE_SHL: return shift(c, a, b, -1, NEVER);
    case VALUE_SHR_U: return shift(c, a, b, 1, NEVER);
    case VALUE_SHR_S: return shift(c, a, b, 1, top_bit(a));
    case VALUE_EXTRACT: return window(c, shift(c, a, b, 1, NEVER), 0, value->bits, NEVER);
    case VALUE_EQ: return filled(c, 1, equal(c, a, b));
    case VALUE_LT_U:
    case VALUE_LT_S: return filled(c, 1, less(c, a, b, kind == VALUE_LT_S));
    case VALUE_SELECT: return pick(c, a.bits[0], b, in[2]);
    case VALUE_ZEXT: return window(c, a, 0, value->bits, NEVER);
    case VALUE_SEXT: return window(c, a, 0, value->bits, top_bit(a));
    case VALUE_CONCAT:
        return bitwise(c, either, window(c, a, 0, value->bits, NEVER), window(c, b, -(int)a.count, value->bits, NEVER));
    case VALUE_CLZ: return leading_zeros(c, a, value->bits);
    default: c->budget = 0; return filled(c, value->bits, NEVER);
    }
}

static struct word free_word(struct circuit *c, unsigned count, struct bounds bounds)
{
    struct word word = filled(c, count, NEVER);
    for (unsigned i = 0; i < count; i++)
        if (bounds.ones >> i & 1)
            word.bits[i] = sat_variable(c->sat, true);
    c->budget -= COST_OF_A_GATE / 4 * (int64_t)count;
    if (bounds.low)
        sat_require(c->sat, less(c, word, constant(c, count, bounds.low), false) ^ 1, NEVER, NEVER);
    if (bounds.high < bounds.ones)
        sat_require(c->sat, less(c, constant(c, count, bounds.high), word, false) ^ 1, NEVER, NEVER);
    return word;
}

static struct word build(struct circuit *c, const struct formula *formula, const struct word *words, term id)
{
    const struct value *value = term_at(formula->terms, id);
    struct bounds bounds = term_traits(formula->terms, id)->bounds;
    if (value->kind == VALUE_CONSTANT)
        return constant(c, value->bits, value->number);
    if (formula_leaves_free(formula, id))
        return free_word(c, value->bits, bounds);
    struct word in[3];
    for (unsigned i = 0; i < 3; i++)
        in[i] = words[formula_place(formula, value->args[value->args[i] ? i : 0])];
    return bitwise(c, both, operate(c, value, in), constant(c, value->bits, bounds.ones));
}

enum answer circuit_decide(struct formula *formula, int64_t *budget)
{
    struct circuit c = {.arena = formula->arena, .sat = sat_new(formula->arena), .budget = *budget};
    struct word *words = arena_array(c.arena, struct word, formula->parts.count);
    for (uint32_t i = 0; i < formula->parts.count && c.budget > 0; i++)
        words[i] = build(&c, formula, words, formula->parts.items[i]);
    *budget = c.budget;
    if (c.budget <= 0)
        return UNDECIDED;

    sat_require(c.sat, words[formula_place(formula, formula->goal)].bits[0], NEVER, NEVER);
    enum answer answer = sat_solve(c.sat, budget);
    for (uint32_t i = 0; answer == POSSIBLE && i < formula->parts.count; i++)
        for (unsigned bit = 0; bit < words[i].count; bit++)
            formula->numbers[i] |= (uint64_t)sat_holds(c.sat, words[i].bits[bit]) << bit;
    return answer;
}
