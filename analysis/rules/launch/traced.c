#include "analysis/rules/launch/traced.h"

/* A buffer is taken to start at a multiple of this, as those of cudaMalloc do. */
enum { BUFFER_ALIGNMENT = 256 };

struct traced traced_number(uint64_t number, unsigned bits)
{
    number &= bit_mask(bits);
    return (struct traced){TRACED_NUMBER, .number = number, .exact = sign_extend(number, bits)};
}

static struct traced special_value(const struct tracer *tracer, const struct value *value)
{
    const uint32_t *thread = tracer->position.thread, *block = tracer->block;
    uint32_t axis = value->special.component;
    if (axis >= AXES)
        return (struct traced){TRACED_UNKNOWN};
    switch ((enum special)value->special.which) {
    case SPECIAL_TID: return traced_number(thread[axis], value->bits);
    case SPECIAL_NTID: return traced_number(block[axis], value->bits);
    case SPECIAL_CTAID: return traced_number(tracer->position.block[axis], value->bits);
    case SPECIAL_NCTAID:
        return tracer->grid[axis] ? traced_number(tracer->grid[axis], value->bits) : (struct traced){TRACED_UNKNOWN};
    case SPECIAL_LANEID:
        return traced_number((thread[0] + block[0] * (thread[1] + block[1] * thread[2])) % WARP_SIZE, value->bits);
    default: return (struct traced){TRACED_UNKNOWN};
    }
}

static struct traced leaf_value(const struct tracer *tracer, value_id id)
{
    const struct value *value = kernel_value(tracer->use->facts->kernel, id);
    switch (value->kind) {
    case VALUE_CONSTANT: return traced_number(value->number, value->bits);
    case VALUE_PARAM: return tracer->params[tracer->use->use_of_value[id]];
    case VALUE_SPECIAL: return special_value(tracer, value);
    default: return (struct traced){TRACED_UNKNOWN};
    }
}

static struct traced with_pointer(const struct value *value, struct traced a, struct traced b)
{
    if (value->kind == VALUE_ADD && b.kind == TRACED_POINTER) {
        struct traced pointer = b;
        b = a;
        a = pointer;
    }
    uint64_t result = arith(value->kind, 64, 0, a.number, b.number, 0);
    if (a.kind == b.kind)
        return a.use != b.use || (value->kind != VALUE_SUB && value->bits != 1)
                   ? (struct traced){TRACED_UNKNOWN}
                   : traced_number(value->kind == VALUE_LT_U ? (int64_t)a.number < (int64_t)b.number : result,
                                   value->bits);
    if (a.kind != TRACED_POINTER)
        return (struct traced){TRACED_UNKNOWN};
    if (value->kind == VALUE_ADD || value->kind == VALUE_SUB) {
        a.number = result;
        a.wrapped_exact = a.wrapped ? a.wrapped_exact : b.wrapped_exact;
        a.wrapped = a.wrapped ? a.wrapped : b.wrapped;
        return a;
    }
    if (a.is_placed && value->kind == VALUE_EQ && !b.number)
        return traced_number(0, 1);
    return a.is_placed && value->kind == VALUE_AND && b.number < BUFFER_ALIGNMENT ? traced_number(result, value->bits)
                                                                                  : (struct traced){TRACED_UNKNOWN};
}

static bool is_sum_or_product(enum value_kind kind)
{
    return kind == VALUE_ADD || kind == VALUE_SUB || kind == VALUE_MUL || kind == VALUE_SHL;
}

/* PTX does not say whether a sum is signed until it is widened or compared. */
static bool has_wrapped(struct traced x, bool is_signed)
{
    return x.exact < INT32_MIN || x.exact > (is_signed ? INT32_MAX : (int64_t)UINT32_MAX);
}

/* Only a product of sizes counts as a bound: a hash wraps on purpose, and may well be compared. */
static void note_wrapped_bound(struct tracer *tracer, value_id id, struct traced x, bool is_signed)
{
    const struct facts *facts = tracer->use->facts;
    if (!x.wrapped && kernel_value(facts->kernel, id)->bits == 32 && has_wrapped(x, is_signed))
        x = (struct traced){.wrapped = id, .wrapped_exact = x.exact};
    const struct value *product = kernel_value(facts->kernel, x.wrapped);
    if (product->kind == VALUE_MUL && depends_on(facts, x.wrapped) == DEPENDS_ON_PARAMETER &&
        kernel_value(facts->kernel, product->args[1])->kind != VALUE_CONSTANT)
        tracer->trace.wrapped_bound = x;
}

static struct traced with_numbers(struct tracer *tracer, const struct value *value, struct traced a, struct traced b,
                                  struct traced c)
{
    unsigned width = kernel_value(tracer->use->facts->kernel, value->args[0])->bits;
    enum value_kind kind = value->kind;
    if (!b.number && kind >= VALUE_DIV_U && kind <= VALUE_REM_S)
        return (struct traced){TRACED_UNKNOWN};
    struct traced result = traced_number(arith(kind, width, value->number, a.number, b.number, c.number), value->bits);
    if (width == 32 && is_sum_or_product(kind)) {
        __int128 factor = kind == VALUE_SHL ? (__int128)1 << (b.number & 31) : b.exact;
        __int128 exact = kind == VALUE_ADD || kind == VALUE_SUB ? a.exact + (kind == VALUE_ADD ? factor : -factor)
                                                                : a.exact * factor;
        result.exact = exact == (int64_t)exact ? (int64_t)exact : result.exact;
    } else if (width == 32 && (kind == VALUE_SEXT || kind == VALUE_ZEXT) && has_wrapped(a, kind == VALUE_SEXT)) {
        result.wrapped = value->args[0];
        result.wrapped_exact = a.exact;
    } else if (is_sum_or_product(kind)) {
        result.wrapped = a.wrapped ? a.wrapped : b.wrapped;
        result.wrapped_exact = a.wrapped ? a.wrapped_exact : b.wrapped_exact;
    } else if (kind == VALUE_LT_S || kind == VALUE_LT_U) {
        note_wrapped_bound(tracer, value->args[0], a, kind == VALUE_LT_S);
        note_wrapped_bound(tracer, value->args[1], b, kind == VALUE_LT_S);
    }
    return result;
}

static struct traced operate(struct tracer *tracer, const struct value *value)
{
    const struct traced absent = traced_number(0, 64);
    struct traced a = tracer->values[value->args[0]], b = value->args[1] ? tracer->values[value->args[1]] : absent;
    struct traced c = value->args[2] ? tracer->values[value->args[2]] : absent;
    if (value->kind == VALUE_SELECT && a.kind == TRACED_NUMBER)
        return a.number ? b : c;
    if (value->bits == 1 && (value->kind == VALUE_AND || value->kind == VALUE_OR)) {
        uint64_t decisive = value->kind == VALUE_OR;
        if ((a.kind == TRACED_NUMBER && a.number == decisive) || (b.kind == TRACED_NUMBER && b.number == decisive))
            return traced_number(decisive, 1);
    }
    if (a.kind == TRACED_UNKNOWN || b.kind == TRACED_UNKNOWN || c.kind != TRACED_NUMBER ||
        value->kind == VALUE_SELECT || value->kind == VALUE_FLOAT_EQ || value->kind == VALUE_FLOAT_LT)
        return (struct traced){TRACED_UNKNOWN};
    return a.kind == TRACED_POINTER || b.kind == TRACED_POINTER ? with_pointer(value, a, b)
                                                                : with_numbers(tracer, value, a, b, c);
}

static bool is_current(const struct tracer *tracer, value_id id)
{
    const struct kernel *kernel = tracer->use->facts->kernel;
    uint64_t at = tracer->computed_at[id];
    return at >= tracer->started_at &&
           (!kernel_value(kernel, id)->anchor || at >= tracer->entered_at[value_block(kernel, id)]);
}

struct traced traced_value(struct tracer *tracer, value_id wanted)
{
    const struct kernel *kernel = tracer->use->facts->kernel;
    if (!is_current(tracer, wanted))
        vec_push(kernel->arena, &tracer->pending, wanted);
    while (tracer->pending.count) {
        value_id id = *vec_last(&tracer->pending);
        const struct value *value = kernel_value(kernel, id);
        bool is_computed = value_is_operation(value) && !value_is_opaque(value);
        uint32_t waiting = tracer->pending.count;
        for (unsigned i = 0; is_computed && i < COUNT_OF(value->args) && waiting == tracer->pending.count; i++)
            if (value->args[i] && !is_current(tracer, value->args[i]))
                vec_push(kernel->arena, &tracer->pending, value->args[i]);
        if (waiting != tracer->pending.count)
            continue;
        tracer->values[id] = is_computed ? operate(tracer, value) : leaf_value(tracer, id);
        tracer->computed_at[id] = tracer->now;
        tracer->pending.count--;
        tracer->steps++;
    }
    return tracer->values[wanted];
}
