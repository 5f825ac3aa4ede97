#include "analysis/rules/launch/hulls.h"

#include "analysis/facts/conditions.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */

enum { MAX_DEPTH = 48, STEPS_OF_ACCESS = 600 };

/* Numbers are read as signed. A hull is empty if `low` is above `high`, and then the place is never reached. */
struct hull {
    __int128 low, high;
    bool is_offset; /* from the start of the buffer, so the value is a pointer */
};

/* What is supposed of a loop's phi while its back edges are looked at. */
struct supposition {
    value_id phi;
    struct hull hull;
    const struct supposition *outer;
};

struct huller {
    const struct kernel *kernel;
    struct tracer *tracer;
    const uint32_t *blocks;
    value_id root;
    uint64_t step_limit;
    unsigned depth;
    const struct supposition *supposed;
};

static const struct hull nothing = {1, 0};

static __int128 least(__int128 a, __int128 b)
{
    return a < b ? a : b;
}

static __int128 greatest(__int128 a, __int128 b)
{
    return a < b ? b : a;
}

static bool is_empty(struct hull hull)
{
    return hull.low > hull.high;
}

static struct hull anything(unsigned bits)
{
    return (struct hull){-(__int128)sign_bit(bits), sign_bit(bits) - 1};
}

static struct hull exactly(int64_t number)
{
    return (struct hull){number, number};
}

static bool is_within(struct hull inner, struct hull outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

/* What wraps can be anything. */
static struct hull wrapped(struct hull hull, unsigned bits)
{
    return is_empty(hull) || is_within(hull, anything(bits)) ? hull : anything(bits);
}

static struct hull either(struct hull a, struct hull b, unsigned bits)
{
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return a.is_offset == b.is_offset ? (struct hull){least(a.low, b.low), greatest(a.high, b.high), a.is_offset}
                                      : anything(bits);
}

static struct hull as_unsigned(struct hull hull, unsigned bits)
{
    return hull.low >= 0 ? hull : (struct hull){0, bit_mask(bits)};
}

static struct hull product(struct hull a, struct hull b)
{
    __int128 w = a.low * b.low, x = a.low * b.high, y = a.high * b.low, z = a.high * b.high;
    return (struct hull){least(least(w, x), least(y, z)), greatest(greatest(w, x), greatest(y, z))};
}

/* `width` is that of `a`. */
static struct hull operate_unsigned(enum value_kind kind, unsigned width, struct hull a, struct hull b)
{
    a = as_unsigned(a, width);
    b = as_unsigned(b, width);
    switch (kind) {
    case VALUE_ZEXT: return a;
    case VALUE_AND: return (struct hull){0, least(a.high, b.high)};
    case VALUE_OR: return (struct hull){greatest(a.low, b.low), a.high + b.high};
    case VALUE_XOR: return (struct hull){0, bit_mask(64 - (unsigned)__builtin_clzll((uint64_t)(a.high | b.high | 1)))};
    case VALUE_MIN_U: return (struct hull){least(a.low, b.low), least(a.high, b.high)};
    case VALUE_MAX_U: return (struct hull){greatest(a.low, b.low), greatest(a.high, b.high)};
    case VALUE_SHR_U:
    case VALUE_EXTRACT: return (struct hull){a.low >> least(b.high, 64), a.high >> least(b.low, 64)};
    case VALUE_DIV_U: return b.low ? (struct hull){a.low / b.high, a.high / b.low} : anything(64);
    case VALUE_REM_U: return (struct hull){0, b.low ? least(a.high, b.high - 1) : a.high};
    default: return anything(64);
    }
}

static struct hull operate(enum value_kind kind, unsigned width, struct hull a, struct hull b)
{
    if (is_empty(a) || is_empty(b))
        return nothing;
    if (kind == VALUE_ADD && !(a.is_offset && b.is_offset))
        return (struct hull){a.low + b.low, a.high + b.high, a.is_offset || b.is_offset};
    if (kind == VALUE_SUB && (a.is_offset || !b.is_offset))
        return (struct hull){a.low - b.high, a.high - b.low, a.is_offset && !b.is_offset};
    if (a.is_offset || b.is_offset)
        return anything(64);
    bool is_shift = b.low == b.high && b.low >= 0 && b.low < 63;
    switch (kind) {
    case VALUE_SEXT: return a;
    case VALUE_MUL: return product(a, b);
    case VALUE_SHL: return is_shift ? product(a, exactly(INT64_C(1) << b.low)) : anything(64);
    case VALUE_SHR_S: return is_shift ? (struct hull){a.low >> b.low, a.high >> b.low} : anything(64);
    case VALUE_MIN_S: return (struct hull){least(a.low, b.low), least(a.high, b.high)};
    case VALUE_MAX_S: return (struct hull){greatest(a.low, b.low), greatest(a.high, b.high)};
    case VALUE_DIV_S: return a.low >= 0 && b.low > 0 ? operate_unsigned(VALUE_DIV_U, width, a, b) : anything(64);
    case VALUE_REM_S: return a.low >= 0 && b.low > 0 ? operate_unsigned(VALUE_REM_U, width, a, b) : anything(64);
    default: return operate_unsigned(kind, width, a, b);
    }
}

/* What is left of `own` if it is operand `side` of a comparison with `other` that comes out as `holds`. */
static struct hull compared(struct hull own, struct hull other, enum value_kind kind, unsigned side, bool holds)
{
    bool is_below = holds == (side == 0);
    if (own.is_offset != other.is_offset || (kind == VALUE_LT_U && (other.low < 0 || (!is_below && own.low < 0))))
        return own;
    if (kind == VALUE_EQ && holds)
        return (struct hull){greatest(own.low, other.low), least(own.high, other.high), own.is_offset};
    if (kind == VALUE_EQ) {
        own.low += other.low == other.high && own.low == other.low;
        own.high -= other.low == other.high && own.high == other.low;
    } else if (is_below) {
        own.low = kind == VALUE_LT_U && !own.is_offset ? greatest(own.low, 0) : own.low;
        own.high = least(own.high, other.high - holds);
    } else {
        own.low = greatest(own.low, other.low + holds);
    }
    return own;
}

static struct hull hull_of(struct huller *huller, value_id id, const struct conditions *known);

/* A test of `i + 1` says something of `i` too. */
static struct hull narrowed(struct huller *huller, value_id id, struct hull hull, struct condition condition)
{
    const struct values *values = &huller->kernel->values;
    const struct value *test = value_at(values, condition.predicate);
    unsigned bits = value_at(values, id)->bits;
    int64_t own_offset, offset;
    value_id base = value_split_offset(values, id, &own_offset);
    for (unsigned side = 0; base && test->kind >= VALUE_EQ && test->kind <= VALUE_LT_S && side < 2; side++) {
        if (value_split_offset(values, test->args[side], &offset) != base)
            continue;
        struct hull shift = {(__int128)offset - own_offset, (__int128)offset - own_offset};
        struct hull tested = compared(wrapped(operate(VALUE_ADD, bits, hull, shift), bits),
                                      hull_of(huller, test->args[!side], NULL), test->kind, side, condition.holds);
        hull = compared(hull, wrapped(operate(VALUE_SUB, bits, tested, shift), bits), VALUE_EQ, 0, true);
    }
    return hull;
}

/* Over the back edges, or over the others. */
static struct hull incoming(struct huller *huller, value_id phi, bool is_back)
{
    const struct kernel *kernel = huller->kernel;
    const struct value *value = kernel_value(kernel, phi);
    struct ids inputs = value_inputs(&kernel->values, phi), from = kernel->cfg.predecessors[value->phi.block];
    struct hull hull = nothing;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if ((from.items[i] >= value->phi.block) != is_back)
            continue;
        if (huller->tracer->steps > huller->step_limit)
            return anything(value->bits);
        struct conditions known = conditions_on_edge(kernel, from.items[i], value->phi.block);
        hull = either(hull, hull_of(huller, inputs.items[i], &known), value->bits);
    }
    return hull;
}

static struct hull after_trip(struct huller *huller, value_id phi, struct hull before)
{
    struct supposition supposition = {phi, before, huller->supposed};
    huller->supposed = &supposition;
    struct hull after = incoming(huller, phi, true);
    huller->supposed = supposition.outer;
    return after;
}

/* The loop's test bounds one end. The other stays where it starts, if a trip from within that hull ends within it. */
static struct hull phi_hull(struct huller *huller, value_id phi)
{
    for (const struct supposition *supposed = huller->supposed; supposed; supposed = supposed->outer)
        if (supposed->phi == phi)
            return supposed->hull;
    unsigned bits = kernel_value(huller->kernel, phi)->bits;
    struct hull start = incoming(huller, phi, false), all = anything(bits);
    struct hull wide = either(start, after_trip(huller, phi, all), bits), guess = wide;
    if (is_empty(start) || start.is_offset)
        return wide;
    guess.low = wide.low == all.low ? start.low : wide.low;
    guess.high = wide.high == all.high ? start.high : wide.high;
    if (is_within(wide, guess))
        return wide;
    struct hull after = after_trip(huller, phi, guess);
    return is_empty(after) || (!after.is_offset && is_within(after, guess)) ? guess : wide;
}

static struct hull special_hull(const struct huller *huller, const struct value *value)
{
    const struct tracer *tracer = huller->tracer;
    uint32_t axis = value->special.component;
    if (axis >= AXES)
        return anything(64);
    switch ((enum special)value->special.which) {
    case SPECIAL_TID: return (struct hull){0, tracer->block[axis] - 1};
    case SPECIAL_NTID: return exactly(tracer->block[axis]);
    case SPECIAL_CTAID: return (struct hull){0, huller->blocks[axis] - 1};
    case SPECIAL_NCTAID: return exactly(huller->blocks[axis]);
    case SPECIAL_LANEID: return (struct hull){0, WARP_SIZE - 1};
    default: return anything(64);
    }
}

static struct hull param_hull(const struct huller *huller, value_id id)
{
    struct traced param = huller->tracer->params[huller->tracer->use->use_of_value[id]];
    if (id == huller->root)
        return (struct hull){(int64_t)param.number, (int64_t)param.number, true};
    return param.kind == TRACED_NUMBER ? exactly(param.exact) : anything(64);
}

static struct hull computed_hull(struct huller *huller, value_id id, const struct conditions *known)
{
    const struct value *value = kernel_value(huller->kernel, id);
    switch (value->kind) {
    case VALUE_CONSTANT: return exactly(sign_extend(value->number, value->bits));
    case VALUE_PARAM: return param_hull(huller, id);
    case VALUE_SPECIAL: return special_hull(huller, value);
    case VALUE_PHI: return phi_hull(huller, id);
    case VALUE_SELECT:
        return either(hull_of(huller, value->args[1], known), hull_of(huller, value->args[2], known), value->bits);
    default:
        if (!value_is_operation(value) || value_is_opaque(value) || value->bits == 1)
            return anything(64);
        return operate(value->kind, kernel_value(huller->kernel, value->args[0])->bits,
                       hull_of(huller, value->args[0], known),
                       value->args[1] ? hull_of(huller, value->args[1], known) : exactly(0));
    }
}

/* `known` may be NULL. */
static struct hull hull_of(struct huller *huller, value_id id, const struct conditions *known)
{
    unsigned bits = kernel_value(huller->kernel, id)->bits;
    if (++huller->tracer->steps > huller->step_limit || huller->depth == MAX_DEPTH)
        return anything(bits);
    huller->depth++;
    struct hull hull = wrapped(computed_hull(huller, id, known), bits);
    for (uint32_t i = 0; known && i < known->count && !is_empty(hull); i++)
        hull = narrowed(huller, id, hull, known->items[i]);
    huller->depth--;
    return hull;
}

/* NOLINTEND(misc-no-recursion) */

bool stays_in_buffer(struct tracer *tracer, const uint32_t blocks[AXES], const struct access *access, int64_t bytes)
{
    const struct kernel *kernel = tracer->use->facts->kernel;
    struct huller huller = {kernel, tracer, blocks, access->root, tracer->steps + STEPS_OF_ACCESS};
    struct conditions known = conditions_at(kernel, access->op->block, access->op->guard);
    struct hull size = access->extent ? hull_of(&huller, access->extent, &known) : exactly(access->size);
    struct hull start = hull_of(&huller, access->address, &known);
    return is_empty(start) || (start.is_offset && start.low >= 0 && size.low >= 0 && start.high + size.high <= bytes);
}
