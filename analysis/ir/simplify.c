/* Each rewrite looks one level into operands that are already in normal form, so none recurses. */
#include "analysis/ir/simplify.h"

#include "grammar/ir.h"

static bool is_constant(const struct values *values, value_id id)
{
    return value_at(values, id)->kind == VALUE_CONSTANT;
}

static unsigned bits_of(const struct values *values, value_id id)
{
    return value_at(values, id)->bits;
}

value_id make_plain(struct values *values, enum value_kind kind, unsigned bits, value_id a, value_id b, value_id c)
{
    if (is_constant(values, a) && (!b || is_constant(values, b)) && (!c || is_constant(values, c))) {
        const struct value *v = values->items;
        return value_constant(values, bits, arith(kind, v[a].bits, 0, v[a].number, v[b].number, v[c].number));
    }
    return value_operation(values, kind, bits, a, b, c);
}

static value_id plain_binary(struct values *values, enum value_kind kind, value_id a, value_id b)
{
    if (operations[kind].commutative && !is_constant(values, b) && (is_constant(values, a) || a > b)) {
        value_id first = a;
        a = b;
        b = first;
    }
    bool compares = kind >= VALUE_EQ && kind <= VALUE_FLOAT_LT;
    return make_plain(values, kind, compares ? 1 : bits_of(values, a), a, b, NO_VALUE);
}

static value_id with_offset(struct values *values, value_id base, uint64_t offset, unsigned bits)
{
    if (base && !(offset & bit_mask(bits)))
        return base;
    value_id constant = value_constant(values, bits, offset);
    return base ? plain_binary(values, VALUE_ADD, base, constant) : constant;
}

static value_id add(struct values *values, value_id a, value_id b)
{
    int64_t a_offset, b_offset;
    value_id a_base = value_split_offset(values, a, &a_offset), b_base = value_split_offset(values, b, &b_offset);
    value_id base = a_base && b_base ? plain_binary(values, VALUE_ADD, a_base, b_base) : a_base | b_base;
    return with_offset(values, base, (uint64_t)a_offset + (uint64_t)b_offset, bits_of(values, a));
}

static value_id subtract(struct values *values, value_id a, value_id b)
{
    if (is_constant(values, a))
        return plain_binary(values, VALUE_SUB, a, b);
    int64_t a_offset, b_offset;
    value_id a_base = value_split_offset(values, a, &a_offset), b_base = value_split_offset(values, b, &b_offset);
    value_id base = a_base == b_base ? NO_VALUE : b_base ? plain_binary(values, VALUE_SUB, a_base, b_base) : a_base;
    return with_offset(values, base, (uint64_t)a_offset - (uint64_t)b_offset, bits_of(values, a));
}

/* Distributes over the offset, so that the copies of an unrolled access share a base. */
static value_id scale(struct values *values, value_id a, uint64_t factor)
{
    unsigned bits = bits_of(values, a);
    int64_t offset;
    value_id base = value_split_offset(values, a, &offset);
    factor &= bit_mask(bits);
    if (!factor)
        base = NO_VALUE;
    else if (base && factor & (factor - 1))
        base = plain_binary(values, VALUE_MUL, base, value_constant(values, bits, factor));
    else if (base && factor > 1)
        base = plain_binary(values, VALUE_SHL, base, value_constant(values, 32, (uint64_t)__builtin_ctzll(factor)));
    return with_offset(values, base, (uint64_t)offset * factor, bits);
}

value_id make_not(struct values *values, value_id a)
{
    const struct value *value = value_at(values, a);
    if (value->kind == VALUE_XOR && value_is_constant(values, value->args[1], UINT64_MAX))
        return value->args[0];
    return plain_binary(values, VALUE_XOR, a, value_constant(values, value->bits, UINT64_MAX));
}

/* Compilers turn a predicate into a number and test that again. This finds the predicate. */
static value_id equals_constant(struct values *values, value_id a, value_id b)
{
    struct value value = *value_at(values, a);
    if (value.bits == 1)
        return b == TRUE_VALUE ? a : make_not(values, a);
    bool is_extent = value.kind == VALUE_SPECIAL && value.special.component < 3 &&
                     (value.special.which == SPECIAL_NTID || value.special.which == SPECIAL_NCTAID);
    if (is_extent && value_is_constant(values, b, 0))
        return FALSE_VALUE;
    if (value.kind == VALUE_SELECT && is_constant(values, value.args[1]) && is_constant(values, value.args[2])) {
        if (b == value.args[1])
            return value.args[0];
        if (b == value.args[2])
            return make_not(values, value.args[0]);
    }
    return NO_VALUE;
}

/* NO_VALUE if the constant `b` does not simplify the operation. */
static value_id with_constant(struct values *values, enum value_kind kind, value_id a, value_id b)
{
    uint64_t number = value_at(values, b)->number;
    bool zero = number == 0, ones = number == bit_mask(bits_of(values, a));
    switch (kind) {
    case VALUE_MUL: return scale(values, a, number);
    case VALUE_SHL: return scale(values, a, number < 64 ? UINT64_C(1) << number : 0);
    case VALUE_SHR_U:
    case VALUE_SHR_S: return zero ? a : NO_VALUE;
    case VALUE_AND: return zero ? b : ones ? a : NO_VALUE;
    case VALUE_OR: return zero ? a : ones ? b : NO_VALUE;
    case VALUE_XOR: return zero ? a : ones ? make_not(values, a) : NO_VALUE;
    case VALUE_EQ: return equals_constant(values, a, b);
    default: return NO_VALUE;
    }
}

static value_id with_itself(struct values *values, enum value_kind kind, value_id a)
{
    switch (kind) {
    case VALUE_AND:
    case VALUE_OR: return a;
    case VALUE_XOR: return value_constant(values, bits_of(values, a), 0);
    case VALUE_EQ: return TRUE_VALUE;
    case VALUE_LT_U:
    case VALUE_LT_S: return FALSE_VALUE;
    default: return NO_VALUE;
    }
}

value_id make_binary(struct values *values, enum value_kind kind, value_id a, value_id b)
{
    if (kind == VALUE_ADD)
        return add(values, a, b);
    if (kind == VALUE_SUB)
        return subtract(values, a, b);

    value_id simpler = NO_VALUE;
    if (is_constant(values, b))
        simpler = with_constant(values, kind, a, b);
    else if (is_constant(values, a) && operations[kind].commutative)
        simpler = with_constant(values, kind, b, a);
    else if (a == b)
        simpler = with_itself(values, kind, a);
    return simpler ? simpler : plain_binary(values, kind, a, b);
}

value_id make_with(struct values *values, enum value_kind kind, value_id a, uint64_t b)
{
    bool shifts = kind == VALUE_SHL || kind == VALUE_SHR_U || kind == VALUE_SHR_S;
    return make_binary(values, kind, a, value_constant(values, shifts ? 32 : bits_of(values, a), b));
}

/* What `id` is where `condition` has the given outcome. */
static value_id arm(const struct values *values, value_id id, value_id condition, bool outcome)
{
    const struct value *value = value_at(values, id);
    return value->kind == VALUE_SELECT && value->args[0] == condition ? value->args[outcome ? 1 : 2] : id;
}

value_id make_select(struct values *values, value_id condition, value_id if_true, value_id if_false)
{
    bool negated;
    condition = value_split_not(values, condition, &negated);
    value_id yes = arm(values, negated ? if_false : if_true, condition, true);
    value_id no = arm(values, negated ? if_true : if_false, condition, false);
    if (condition == TRUE_VALUE || yes == no)
        return yes;
    if (condition == FALSE_VALUE)
        return no;
    if (yes == TRUE_VALUE && no == FALSE_VALUE)
        return condition;
    return make_plain(values, VALUE_SELECT, bits_of(values, yes), condition, yes, no);
}

/* Flags change width on their way through parameters and stack slots. They stay a choice of two constants. */
static value_id convert(struct values *values, enum value_kind kind, unsigned bits, value_id a, value_id b)
{
    struct value value = *value_at(values, a);
    if (value.kind != VALUE_SELECT || !is_constant(values, value.args[1]) || !is_constant(values, value.args[2]))
        return make_plain(values, kind, bits, a, b, NO_VALUE);
    value_id if_true = make_plain(values, kind, bits, value.args[1], b, NO_VALUE);
    return make_select(values, value.args[0], if_true, make_plain(values, kind, bits, value.args[2], b, NO_VALUE));
}

value_id make_extract(struct values *values, value_id a, unsigned lowest, unsigned bits)
{
    for (;;) {
        const struct value *value = value_at(values, a);
        if (lowest == 0 && bits == value->bits)
            return a;
        bool widens = value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || value->kind == VALUE_CONCAT;
        if (widens && lowest + bits <= bits_of(values, value->args[0])) {
            a = value->args[0];
        } else if (value->kind == VALUE_CONCAT && lowest >= bits_of(values, value->args[0])) {
            lowest -= bits_of(values, value->args[0]);
            a = value->args[1];
        } else if (value->kind == VALUE_EXTRACT && lowest + bits <= value->bits) {
            lowest += (unsigned)value_at(values, value->args[1])->number;
            a = value->args[0];
        } else {
            return convert(values, VALUE_EXTRACT, bits, a, value_constant(values, 32, lowest));
        }
    }
}

value_id make_resize(struct values *values, value_id a, unsigned bits, bool is_signed)
{
    const struct value *value = value_at(values, a);
    if (bits == value->bits)
        return a;
    if (bits < value->bits)
        return make_extract(values, a, 0, bits);
    if (value->kind == VALUE_ZEXT || (value->kind == VALUE_SEXT && is_signed))
        return convert(values, value->kind, bits, value->args[0], NO_VALUE);
    return convert(values, is_signed ? VALUE_SEXT : VALUE_ZEXT, bits, a, NO_VALUE);
}

value_id make_concat(struct values *values, value_id low, value_id high)
{
    const struct value *l = value_at(values, low), *h = value_at(values, high);
    unsigned bits = (unsigned)l->bits + h->bits;
    if (l->kind == VALUE_EXTRACT && h->kind == VALUE_EXTRACT && l->args[0] == h->args[0]) {
        uint64_t lowest = value_at(values, l->args[1])->number;
        if (lowest + l->bits == value_at(values, h->args[1])->number)
            return make_extract(values, l->args[0], (unsigned)lowest, bits);
    }
    if (value_is_constant(values, high, 0))
        return make_resize(values, low, bits, false);
    return make_plain(values, VALUE_CONCAT, bits, low, high, NO_VALUE);
}
