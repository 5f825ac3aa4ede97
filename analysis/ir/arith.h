/*
 * The operations that values are made of, and their meaning bit for bit. Constant folding and the engine both
 * compute through `arith`, so they cannot disagree. A number of n bits is kept zero-extended in 64.
 */
#ifndef PTXLINT_ANALYSIS_IR_ARITH_H
#define PTXLINT_ANALYSIS_IR_ARITH_H

#include "support/map.h"

#include <stdbool.h>

/* OPERATION(id, name, operands, commutative) */
#define EACH_OPERATION(OPERATION)                                                                                      \
    OPERATION(ADD, "add", 2, true)                                                                                     \
    OPERATION(SUB, "sub", 2, false)                                                                                    \
    OPERATION(MUL, "mul", 2, true)                                                                                     \
    OPERATION(MULHI_U, "mulhi.u", 2, true)                                                                             \
    OPERATION(MULHI_S, "mulhi.s", 2, true)                                                                             \
    OPERATION(DIV_U, "div.u", 2, false)                                                                                \
    OPERATION(DIV_S, "div.s", 2, false)                                                                                \
    OPERATION(REM_U, "rem.u", 2, false)                                                                                \
    OPERATION(REM_S, "rem.s", 2, false)                                                                                \
    OPERATION(MIN_U, "min.u", 2, true)                                                                                 \
    OPERATION(MIN_S, "min.s", 2, true)                                                                                 \
    OPERATION(MAX_U, "max.u", 2, true)                                                                                 \
    OPERATION(MAX_S, "max.s", 2, true)                                                                                 \
    OPERATION(AND, "and", 2, true)                                                                                     \
    OPERATION(OR, "or", 2, true)                                                                                       \
    OPERATION(XOR, "xor", 2, true)                                                                                     \
    OPERATION(SHL, "shl", 2, false)                                                                                    \
    OPERATION(SHR_U, "shr.u", 2, false)                                                                                \
    OPERATION(SHR_S, "shr.s", 2, false)                                                                                \
    OPERATION(EQ, "eq", 2, true)                                                                                       \
    OPERATION(LT_U, "lt.u", 2, false)                                                                                  \
    OPERATION(LT_S, "lt.s", 2, false)                                                                                  \
    OPERATION(FLOAT_EQ, "eq.f", 2, true)                                                                               \
    OPERATION(FLOAT_LT, "lt.f", 2, false)                                                                              \
    OPERATION(SELECT, "select", 3, false) /* a ? b : c */                                                              \
    OPERATION(ZEXT, "zext", 1, false)                                                                                  \
    OPERATION(SEXT, "sext", 1, false)                                                                                  \
    OPERATION(EXTRACT, "extract", 2, false) /* the bits of a from the constant b upward */                             \
    OPERATION(CONCAT, "concat", 2, false)   /* a is the low part */                                                    \
    OPERATION(POPC, "popc", 1, false)                                                                                  \
    OPERATION(CLZ, "clz", 1, false)                                                                                    \
    OPERATION(BREV, "brev", 1, false)                                                                                  \
    OPERATION(PRMT, "prmt", 3, false)                                                                                  \
    OPERATION(TO_GENERIC, "generic", 2, false) /* b is the constant start of the state space's window */               \
    OPERATION(OPAQUE, "opaque", 3, false)      /* some fixed function of its operands, named by `number` */            \
    OPERATION(OPAQUE_SYMMETRIC, "opaque", 3, true)                                                                     \
    OPERATION(FLOAT_ADD, "add.f", 2, true) /* these too are opaque, but know what zero does */                         \
    OPERATION(FLOAT_SUB, "sub.f", 2, false)                                                                            \
    OPERATION(FLOAT_MUL, "mul.f", 2, true)                                                                             \
    OPERATION(FLOAT_FMA, "fma.f", 3, true)

enum __attribute__((packed)) value_kind {
    VALUE_NONE,
    VALUE_CONSTANT,
    VALUE_UNDEFINED, /* a register or slot before its first write */
    VALUE_EXTERNAL,  /* from outside a bare listing, or a parameter of a function that is checked alone */
    VALUE_PARAM,     /* a field of a kernel's parameter */
    VALUE_SPECIAL,
    VALUE_ADDRESS, /* of an object, in its own state space */
    VALUE_PHI,
    VALUE_RESULT, /* of an op */
#define OPERATION(id, ...) VALUE_##id,
    EACH_OPERATION(OPERATION)
#undef OPERATION
        VALUE_KIND_COUNT
};

/* Where the state spaces lie among generic addresses. PTX leaves that open; these fit 32-bit modules too. */
enum window { SHARED_WINDOW = 0x60000000, LOCAL_WINDOW = 0x70000000, WINDOW_SIZE = 0x10000000 };

/* As on the hardware, a shared address carries the rank of its block within the cluster. */
enum { RANK_SHIFT = 24, RANK_MASK = 15 };

static inline uint64_t bit_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

static inline uint64_t sign_bit(unsigned bits)
{
    return UINT64_C(1) << (bits - 1);
}

static inline int64_t sign_extend(uint64_t x, unsigned bits)
{
    return (int64_t)((x ^ sign_bit(bits)) - sign_bit(bits));
}

/* The ISA leaves division by zero unspecified. Any answer will do that does not trap on the host. */
static inline uint64_t divide_signed(int64_t a, int64_t b)
{
    return b == 0 ? UINT64_MAX : b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
}

static inline uint64_t reverse_bits(uint64_t x)
{
    x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
    x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
    x = (x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(x);
}

static inline uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

/* Orders a float's bits as the float is ordered, with the two zeros equal. NaN is not told from a large number. */
static inline int64_t float_rank(uint64_t x, unsigned bits)
{
    int64_t magnitude = (int64_t)(x & (sign_bit(bits) - 1));
    return x & sign_bit(bits) ? -magnitude : magnitude;
}

static inline uint64_t float_sum(uint64_t name, uint64_t a, uint64_t b, unsigned bits)
{
    return !float_rank(b, bits) ? a : !float_rank(a, bits) ? b : scramble(name + a + b);
}

static inline uint64_t float_product(uint64_t name, uint64_t a, uint64_t b, unsigned bits)
{
    return float_rank(a, bits) && float_rank(b, bits) ? scramble(~name + a + b) : 0;
}

/* `width` is that of `a`, and `name` matters only to opaque functions. The caller cuts the result to its width. */
__attribute__((always_inline)) static inline uint64_t arith(enum value_kind kind, unsigned width, uint64_t name,
                                                            uint64_t a, uint64_t b, uint64_t c)
{
    switch (kind) {
    case VALUE_ADD:
    case VALUE_TO_GENERIC: return a + b;
    case VALUE_SUB: return a - b;
    case VALUE_MUL: return a * b;
    case VALUE_MULHI_U: return (uint64_t)((__uint128_t)a * b >> width);
    case VALUE_MULHI_S: return (uint64_t)((__int128_t)sign_extend(a, width) * sign_extend(b, width) >> width);
    case VALUE_DIV_U: return b ? a / b : UINT64_MAX;
    case VALUE_DIV_S: return divide_signed(sign_extend(a, width), sign_extend(b, width));
    case VALUE_REM_U: return b ? a % b : a;
    case VALUE_REM_S: return a - b * divide_signed(sign_extend(a, width), sign_extend(b, width));
    case VALUE_MIN_U: return a < b ? a : b;
    case VALUE_MIN_S: return sign_extend(a, width) < sign_extend(b, width) ? a : b;
    case VALUE_MAX_U: return a < b ? b : a;
    case VALUE_MAX_S: return sign_extend(a, width) < sign_extend(b, width) ? b : a;
    case VALUE_AND: return a & b;
    case VALUE_OR: return a | b;
    case VALUE_XOR: return a ^ b;
    case VALUE_SHL: return b < 64 ? a << b : 0;
    case VALUE_SHR_U:
    case VALUE_EXTRACT: return b < 64 ? a >> b : 0;
    case VALUE_SHR_S: return (uint64_t)(sign_extend(a, width) >> (b < 64 ? b : 63));
    case VALUE_EQ: return a == b;
    case VALUE_LT_U: return a < b;
    case VALUE_LT_S: return sign_extend(a, width) < sign_extend(b, width);
    case VALUE_FLOAT_EQ: return float_rank(a, width) == float_rank(b, width);
    case VALUE_FLOAT_LT: return float_rank(a, width) < float_rank(b, width);
    case VALUE_SELECT: return c ^ ((b ^ c) & (0 - a));
    case VALUE_ZEXT: return a;
    case VALUE_SEXT: return (uint64_t)sign_extend(a, width);
    case VALUE_CONCAT: return a | b << (width & 63);
    case VALUE_POPC: return (uint64_t)__builtin_popcountll(a);
    case VALUE_CLZ: return a ? (uint64_t)__builtin_clzll(a) - (64 - width) : width;
    case VALUE_BREV: return reverse_bits(a) >> (64 - width);
    case VALUE_PRMT: return permute_bytes(a | b << 32, c);
    case VALUE_OPAQUE: return scramble(name + a + 0x10001 * b + 0x3000500007 * c);
    case VALUE_OPAQUE_SYMMETRIC: return scramble(name + a + b + 0x3000500007 * c);
    case VALUE_FLOAT_ADD: return float_sum(name, a, b, width);
    case VALUE_FLOAT_SUB: return float_sum(name, a, b ^ sign_bit(width), width);
    case VALUE_FLOAT_MUL: return float_product(name, a, b, width);
    case VALUE_FLOAT_FMA: return float_sum(name, float_product(name, a, b, width), c, width);
    default: return 0;
    }
}

#endif
