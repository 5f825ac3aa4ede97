#include "analysis/launch/evaluate.h"

#include <math.h>

double float_of_bits(uint64_t x, unsigned bits)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)x};
    union {
        uint64_t bits;
        double value;
    } wide = {x};
    return bits == 32 ? narrow.value : wide.value;
}

static uint64_t bits_of_float(double x, unsigned bits)
{
    union {
        float value;
        uint32_t bits;
    } narrow = {(float)x};
    union {
        double value;
        uint64_t bits;
    } wide = {x};
    return bits == 32 ? narrow.bits : wide.bits;
}

static uint64_t compute_float(const struct expr *node, unsigned width, uint64_t a, uint64_t b)
{
    double x = float_of_bits(a, width), y = float_of_bits(b, width);
    switch (node->kind) {
    case EXPR_FLOAT_ADD: return bits_of_float(x + y, node->bits);
    case EXPR_FLOAT_SUB: return bits_of_float(x - y, node->bits);
    case EXPR_FLOAT_MUL: return bits_of_float(x * y, node->bits);
    case EXPR_FLOAT_DIV: return y == 0 ? 0 : bits_of_float(x / y, node->bits);
    case EXPR_FLOAT_POW: return bits_of_float(pow(x, y), node->bits);
    case EXPR_FLOAT_EQ: return x == y;
    case EXPR_FLOAT_LT: return x < y;
    case EXPR_TO_FLOAT: return bits_of_float((double)as_signed(a, width), node->bits);
    case EXPR_TO_INTEGER: return fabs(x) < 0x1p63 ? (uint64_t)(int64_t)x : 0;
    case EXPR_CEIL: return bits_of_float(ceil(x), node->bits);
    case EXPR_FLOOR: return bits_of_float(floor(x), node->bits);
    case EXPR_ROUND: return bits_of_float(round(x), node->bits);
    case EXPR_SQRT: return bits_of_float(sqrt(x), node->bits);
    case EXPR_LOG2: return bits_of_float(log2(x), node->bits);
    default: return bits_of_float(x, node->bits);
    }
}

static uint64_t compute_wide(const struct expr *node, unsigned width, uint64_t a, uint64_t b, uint64_t c)
{
    __int128 x = as_signed(a, width), y = as_signed(b, width);
    switch (node->kind) {
    case EXPR_CONSTANT: return node->number;
    case EXPR_ADD: return a + b;
    case EXPR_SUB: return a - b;
    case EXPR_MUL: return a * b;
    case EXPR_MULHI_U: return (uint64_t)((unsigned __int128)a * b >> width);
    case EXPR_MULHI_S: return (uint64_t)(x * y >> width);
    case EXPR_DIV_U: return b ? a / b : 0;
    case EXPR_DIV_S: return y ? (uint64_t)(x / y) : 0;
    case EXPR_REM_U: return b ? a % b : 0;
    case EXPR_REM_S: return y ? (uint64_t)(x % y) : 0;
    case EXPR_AND: return a & b;
    case EXPR_OR: return a | b;
    case EXPR_XOR: return a ^ b;
    case EXPR_SHL: return b < width ? a << b : 0;
    case EXPR_SHR_U: return b < width ? a >> b : 0;
    case EXPR_SHR_S: return (uint64_t)(x >> (b < width ? b : width));
    case EXPR_EQ: return a == b;
    case EXPR_LT_U: return a < b;
    case EXPR_LT_S: return x < y;
    case EXPR_SELECT: return a ? b : c;
    case EXPR_ZEXT: return a;
    case EXPR_SEXT: return (uint64_t)x;
    case EXPR_EXTRACT: return a >> (node->number & 63);
    case EXPR_CONCAT: return a | b << (width & 63);
    default: return node->kind >= EXPR_FLOAT_ADD ? compute_float(node, width, a, b) : 0;
    }
}

uint64_t expr_compute(const struct exprs *exprs, const struct expr *node, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned width = node->a ? exprs->nodes.items[node->a].bits : 64;
    return low_bits(compute_wide(node, width, a, b, c), node->bits);
}

void exprs_evaluate(const struct exprs *exprs, const uint64_t *symbols, uint64_t *values)
{
    values[0] = 0;
    for (expr_id id = 1; id < exprs->nodes.count; id++) {
        const struct expr *node = &exprs->nodes.items[id];
        values[id] = node->kind == EXPR_SYMBOL
                         ? low_bits(symbols[node->number], node->bits)
                         : expr_compute(exprs, node, values[node->a], values[node->b], values[node->c]);
    }
}
