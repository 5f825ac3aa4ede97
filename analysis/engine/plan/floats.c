#include "analysis/engine/plan/floats.h"

#include "analysis/engine/plan/columns.h"

#include <math.h>
#include <string.h>

static bool is_real(struct type type)
{
    return type.kind == TYPE_FLOAT && type.bits >= 32;
}

static bool is_whole(struct type type)
{
    return type.kind == TYPE_SIGNED || type.kind == TYPE_UNSIGNED;
}

static struct type source_type(const struct mnemonic *mnemonic)
{
    return mnemonic->types[mnemonic->opcode == OP_CVT];
}

static bool is_computable(const struct mnemonic *mnemonic)
{
    struct type to = mnemonic->types[0], from = source_type(mnemonic);
    switch (mnemonic->opcode) {
    case OP_CVT: return is_real(to) ? is_real(from) || is_whole(from) : is_whole(to) && is_real(from);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_FMA:
    case OP_MAD:
    case OP_DIV:
    case OP_MIN:
    case OP_MAX:
    case OP_RCP:
    case OP_SQRT:
    case OP_RSQRT:
    case OP_LG2:
    case OP_EX2:
    case OP_SIN:
    case OP_COS:
    case OP_COPYSIGN: return is_real(to);
    default: return false;
    }
}

static const struct mnemonic *mnemonic_of(const struct kernel *kernel, value_id id)
{
    return value_site(kernel, id)->insn->mnemonic;
}

static bool needs_true_operands(const struct facts *facts, value_id id)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (value->kind == VALUE_FLOAT_EQ || value->kind == VALUE_FLOAT_LT)
        return !(depends_on(facts, id) & DEPENDS_ON_MEMORY);
    return value_is_opaque(value) && (!value->is_float || !(depends_on(facts, id) & DEPENDS_ON_MEMORY)) &&
           is_computable(mnemonic_of(facts->kernel, id));
}

const enum exactness *find_exact_floats(const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    enum exactness *marks = arena_array(kernel->arena, enum exactness, kernel->values.count);
    bool *is_listed = arena_array(kernel->arena, bool, kernel->values.count);
    VEC(value_id) pending = {0};
    for (value_id id = 0; id < kernel->values.count; id++)
        if (needs_true_operands(facts, id))
            vec_push(kernel->arena, &pending, id);
    while (pending.count) {
        value_id id = vec_pop(&pending);
        const struct value *value = kernel_value(kernel, id);
        bool reads_floats = value->kind == VALUE_FLOAT_EQ || value->kind == VALUE_FLOAT_LT;
        if (value_is_opaque(value)) {
            if (!is_computable(mnemonic_of(kernel, id)))
                continue;
            marks[id] = EXACT_OPERATION;
            reads_floats = is_real(source_type(mnemonic_of(kernel, id)));
        }
        struct ids operands = value_inputs(&kernel->values, id);
        vec_each (operand, &operands) {
            const struct value *source = kernel_value(kernel, *operand);
            if (reads_floats && source->bits >= 32 && (source->kind == VALUE_PARAM || source->kind == VALUE_RESULT))
                marks[*operand] = EXACT_OPERAND;
            if (!is_listed[*operand] && depends_on(facts, *operand) & DEPENDS_ON_OPAQUE)
                vec_push(kernel->arena, &pending, *operand);
            is_listed[*operand] = true;
        }
    }
    return marks;
}

static inline double decode(uint64_t word, struct type type)
{
    if (is_whole(type)) {
        word &= bit_mask(type.bits);
        return type.kind == TYPE_SIGNED ? (double)sign_extend(word, type.bits) : (double)word;
    }
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)word}, sizeof narrow);
    memcpy(&wide, &word, sizeof wide);
    return type.bits == 32 ? narrow : wide;
}

ALWAYS_INLINE double evaluate(enum opcode opcode, enum mode mode, double a, double b, double c)
{
    switch (opcode) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_FMA:
    case OP_MAD: return fma(a, b, c);
    case OP_DIV: return a / b;
    case OP_MIN: return fmin(a, b);
    case OP_MAX: return fmax(a, b);
    case OP_RCP: return 1 / a;
    case OP_SQRT: return sqrt(a);
    case OP_RSQRT: return 1 / sqrt(a);
    case OP_LG2: return log2(a);
    case OP_EX2: return exp2(a);
    case OP_SIN: return sin(a);
    case OP_COS: return cos(a);
    case OP_COPYSIGN: return copysign(b, a);
    default: break;
    }
    switch (mode) {
    case MODE_NEAREST: return nearbyint(a);
    case MODE_TRUNCATE: return trunc(a);
    case MODE_FLOOR: return floor(a);
    case MODE_CEILING: return ceil(a);
    default: return a;
    }
}

/* A conversion saturates, and makes 0 of a NaN. */
static uint64_t encode_whole(double number, struct type type)
{
    bool is_signed = type.kind == TYPE_SIGNED;
    unsigned digits = type.bits - is_signed;
    double limit = 2 * (double)sign_bit(digits);
    if (isnan(number) || (!is_signed && number < 0))
        return 0;
    if (fabs(number) >= limit)
        return number < 0 ? ~bit_mask(digits) : bit_mask(digits);
    return is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
}

static inline uint64_t encode(double number, const struct mnemonic *mnemonic)
{
    struct type to = mnemonic->types[0];
    if (is_whole(to))
        return encode_whole(number, to);
    return float_bits(mnemonic_has(mnemonic, MOD_SAT) ? fmin(fmax(number, 0), 1) : number, to.bits);
}

uint64_t compute_float(const struct mnemonic *mnemonic, uint64_t a, uint64_t b, uint64_t c)
{
    struct type from = source_type(mnemonic);
    return encode(evaluate(mnemonic->opcode, mnemonic->mode, decode(a, from), decode(b, from), decode(c, from)),
                  mnemonic);
}

ALWAYS_INLINE void compute_singles(enum opcode opcode, uint64_t *restrict results, const uint64_t *const in[3])
{
    const struct type single = {.kind = TYPE_FLOAT, .bits = 32};
    for (size_t i = 0; i < WARP_SIZE; i++)
        results[i] = float_bits(
            evaluate(opcode, MODE_NONE, decode(in[0][i], single), decode(in[1][i], single), decode(in[2][i], single)),
            single.bits);
}

/* The commonest operations get loops that vectorise. Of the others, neighbours often ask the same. */
WIDEST_VECTORS void compute_floats(const struct mnemonic *mnemonic, uint64_t *results,
                                   const uint64_t *const operands[3], uint64_t mask)
{
    bool is_plain = mnemonic->types[0].bits == 32 && mask == UINT32_MAX && !mnemonic_has(mnemonic, MOD_SAT);
    switch (is_plain ? mnemonic->opcode : OP_CVT) {
    case OP_ADD: compute_singles(OP_ADD, results, operands); return;
    case OP_SUB: compute_singles(OP_SUB, results, operands); return;
    case OP_MUL: compute_singles(OP_MUL, results, operands); return;
    case OP_FMA: compute_singles(OP_FMA, results, operands); return;
    default: break;
    }
    const uint64_t *a = operands[0], *b = operands[1], *c = operands[2];
    for (size_t i = 0; i < WARP_SIZE; i++) {
        bool repeats = i && a[i] == a[i - 1] && b[i] == b[i - 1] && c[i] == c[i - 1];
        results[i] = repeats ? results[i - 1] : compute_float(mnemonic, a[i], b[i], c[i]) & mask;
    }
}
