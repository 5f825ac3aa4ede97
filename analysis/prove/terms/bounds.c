#include "analysis/prove/terms/bounds.h"

typedef __uint128_t wide;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a < b ? b : a;
}

static unsigned low_zeros(uint64_t ones)
{
    return ones ? (unsigned)__builtin_ctzll(ones) : 64;
}

/* An interval survives wrapping if both its ends wrap equally often. */
static struct bounds wrapped(wide low, wide high, unsigned zeros, unsigned bits)
{
    uint64_t all = bit_mask(bits), ones = all & ~bit_mask(zeros);
    if (low >> bits != high >> bits)
        return (struct bounds){0, all, ones};
    return (struct bounds){(uint64_t)low & all, (uint64_t)high & all, ones};
}

static struct bounds sum(struct bounds a, struct bounds b, unsigned bits)
{
    struct bounds result = wrapped((wide)a.low + b.low, (wide)a.high + b.high, low_zeros(a.ones | b.ones), bits);
    if (!(a.ones & b.ones))
        result.ones = a.ones | b.ones;
    return result;
}

static struct bounds shifted_left(struct bounds a, struct bounds count, unsigned bits)
{
    if (count.high >= bits)
        return any_number(bits);
    struct bounds result = wrapped((wide)a.low << count.low, (wide)a.high << count.high, low_zeros(a.ones), bits);
    if (count.low == count.high)
        result.ones &= a.ones << count.low;
    return result;
}

static struct bounds shifted_right(struct bounds a, struct bounds count, unsigned bits)
{
    if (count.high >= 64)
        return wrapped(0, a.high, 0, bits);
    struct bounds result = wrapped(a.low >> count.high, a.high >> count.low, 0, bits);
    if (count.low == count.high)
        result.ones &= a.ones >> count.low;
    return result;
}

static struct bounds outcome(bool always, bool never)
{
    return (struct bounds){always, !never, !never};
}

/* As a signed comparison sees them: in the unsigned order, once the sign is flipped. */
static struct bounds by_sign(struct bounds a, unsigned bits)
{
    uint64_t sign = sign_bit(bits);
    return (a.low ^ a.high) & sign ? any_number(bits) : between(a.low ^ sign, a.high ^ sign);
}

static struct bounds less(struct bounds a, struct bounds b)
{
    return outcome(a.high < b.low, a.low >= b.high);
}

static struct bounds loose_bounds(const struct terms *terms, const struct value *operation)
{
    struct bounds a = term_traits(terms, operation->args[0])->bounds,
                  b = term_traits(terms, operation->args[1])->bounds;
    struct bounds c = term_traits(terms, operation->args[2])->bounds;
    unsigned bits = operation->bits, width = term_at(terms, operation->args[0])->bits;
    uint64_t sign = sign_bit(width), either = a.ones | b.ones;
    wide lap = (wide)1 << bits;
    switch (operation->kind) {
    case VALUE_ADD: return sum(a, b, bits);
    case VALUE_SUB: return wrapped(lap + a.low - b.high, lap + a.high - b.low, low_zeros(either), bits);
    case VALUE_MUL:
        return wrapped((wide)a.low * b.low, (wide)a.high * b.high, low_zeros(a.ones) + low_zeros(b.ones), bits);
    case VALUE_MULHI_U: return between(0, (uint64_t)((wide)a.high * b.high >> bits));
    case VALUE_DIV_U: return b.low ? between(a.low / b.high, a.high / b.low) : any_number(bits);
    case VALUE_REM_U: return between(0, b.low ? least(a.high, b.high - 1) : a.high);
    case VALUE_MIN_U: return (struct bounds){least(a.low, b.low), least(a.high, b.high), either};
    case VALUE_MAX_U: return (struct bounds){most(a.low, b.low), most(a.high, b.high), either};
    case VALUE_MIN_S: return (struct bounds){least(a.low, b.low), most(a.high, b.high), either};
    case VALUE_MAX_S: return (struct bounds){0, a.high < sign || b.high < sign ? sign - 1 : bit_mask(bits), either};
    case VALUE_AND: return (struct bounds){0, least(a.high, b.high), a.ones & b.ones};
    case VALUE_OR: return (struct bounds){most(a.low, b.low), either, either};
    case VALUE_XOR: return (struct bounds){0, either, either};
    case VALUE_SHL: return shifted_left(a, b, bits);
    case VALUE_SHR_U:
    case VALUE_EXTRACT: return shifted_right(a, b, bits);
    case VALUE_EQ:
        return outcome(false, a.high < b.low || b.high < a.low || (b.low == b.high && (b.low & ~a.ones) != 0));
    case VALUE_LT_U: return less(a, b);
    case VALUE_LT_S: return less(by_sign(a, width), by_sign(b, width));
    case VALUE_SELECT: return (struct bounds){least(b.low, c.low), most(b.high, c.high), b.ones | c.ones};
    case VALUE_ZEXT: return a;
    case VALUE_SEXT: return wrapped(0, bit_mask(bits), low_zeros(a.ones), bits);
    case VALUE_POPC:
    case VALUE_CLZ: return between(0, width);
    default: return any_number(bits);
    }
}

struct bounds operation_bounds(const struct terms *terms, const struct value *operation)
{
    struct bounds result = loose_bounds(terms, operation);
    result.high = least(result.high, result.ones);
    result.ones &= between(0, result.high).ones;
    return result;
}
