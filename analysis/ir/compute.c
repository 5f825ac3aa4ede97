#include "analysis/ir/compute.h"

#include "analysis/ir/simplify.h"
#include "grammar/special.h"

#include <string.h>
#include <xxhash.h>

static unsigned width(struct type type)
{
    return type.bits && type.bits < 64 ? type.bits : type.bits ? 64 : 32;
}

static bool is_integer(struct type type)
{
    return type.kind >= TYPE_PRED && type.kind <= TYPE_SIGNED && type.bits <= 64;
}

static bool is_signed(const struct computation *c)
{
    return c->mnemonic->types[0].kind == TYPE_SIGNED;
}

/* A missing operand reads as 0. Any constant but 0 is a true predicate. */
static value_id input(const struct computation *c, uint32_t index, unsigned bits)
{
    if (index >= c->input_count)
        return value_constant(c->values, bits, 0);
    const struct value *value = value_at(c->values, c->inputs[index]);
    if (bits == 1 && value->kind == VALUE_CONSTANT)
        return value->number ? TRUE_VALUE : FALSE_VALUE;
    return make_resize(c->values, c->inputs[index], bits, false);
}

static value_id constant_like(struct values *v, value_id model, uint64_t number)
{
    return value_constant(v, value_at(v, model)->bits, number);
}

static enum value_kind opaque_kind(const struct computation *c)
{
    bool is_float = c->mnemonic->types[0].kind == TYPE_FLOAT &&
                    value_at(c->values, c->inputs[0])->bits == c->mnemonic->types[0].bits;
    switch (c->mnemonic->opcode) {
    case OP_ADD: return is_float && c->input_count == 2 ? VALUE_FLOAT_ADD : VALUE_OPAQUE_SYMMETRIC;
    case OP_SUB: return is_float && c->input_count == 2 ? VALUE_FLOAT_SUB : VALUE_OPAQUE;
    case OP_MUL: return is_float && c->input_count == 2 ? VALUE_FLOAT_MUL : VALUE_OPAQUE_SYMMETRIC;
    case OP_FMA:
    case OP_MAD: return is_float && c->input_count == 3 ? VALUE_FLOAT_FMA : VALUE_OPAQUE_SYMMETRIC;
    case OP_MIN:
    case OP_MAX: return VALUE_OPAQUE_SYMMETRIC;
    default: return VALUE_OPAQUE;
    }
}

static void opaque(struct computation *c)
{
    const struct mnemonic *m = c->mnemonic;
    enum opcode op = m->opcode;

    bool predicate = op == OP_SETP || op == OP_TESTP || op == OP_ISTYPEP;
    struct value value = {.kind = opaque_kind(c),
                          .bits = 64,
                          .is_float = predicate || !is_integer(m->types[0]),
                          .number = XXH3_64bits(m->text, strlen(m->text))};
    /* Which bytes of a register it takes is in no operand, so such an instruction equals no other. */
    value.number += c->has_selectors ? scramble(c->values->site + 1) : 0;
    memcpy(value.args, c->inputs, sizeof value.args);
    if (operations[value.kind].commutative && value.args[1] && value.args[0] > value.args[1] &&
        value_at(c->values, value.args[0])->bits == value_at(c->values, value.args[1])->bits) {
        value.args[0] = c->inputs[1];
        value.args[1] = c->inputs[0];
    }
    for (uint32_t i = 3; i < c->input_count; i += 2) {
        value.args[0] = value_intern(c->values, value);
        value.args[1] = c->inputs[i];
        value.args[2] = i + 1 < c->input_count ? c->inputs[i + 1] : NO_VALUE;
    }
    /* `cvt.pack` names the type of an element, and fills a word. */
    value.bits = predicate ? 1 : mnemonic_has(m, MOD_PACK) ? 32 : (uint8_t)width(m->types[0]);
    for (uint32_t i = 0; i < c->output_count; i++, value.number++)
        c->outputs[i] = value_intern(c->values, value);
}

static value_id add_with_carry(struct computation *c, enum value_kind kind, value_id a, value_id b)
{
    struct values *v = c->values;
    value_id partial = make_binary(v, kind, a, b), total = partial;
    if (c->carry)
        total = make_binary(v, kind, partial, make_resize(v, c->carry, value_at(v, a)->bits, false));
    if (mnemonic_has(c->mnemonic, MOD_CC) && kind == VALUE_ADD)
        c->carry = make_binary(v, VALUE_OR, make_binary(v, VALUE_LT_U, partial, a),
                               make_binary(v, VALUE_LT_U, total, partial));
    else if (mnemonic_has(c->mnemonic, MOD_CC))
        c->carry =
            make_binary(v, VALUE_OR, make_binary(v, VALUE_LT_U, a, b), make_binary(v, VALUE_LT_U, partial, total));
    return total;
}

static value_id multiply(struct computation *c, unsigned bits)
{
    struct values *v = c->values;
    const struct mnemonic *m = c->mnemonic;
    bool narrow = m->opcode == OP_MUL24 || m->opcode == OP_MAD24;
    value_id a = input(c, 0, narrow ? 24 : bits), b = input(c, 1, narrow ? 24 : bits);
    if (mnemonic_has(m, MOD_HI) && !narrow)
        return make_binary(v, is_signed(c) ? VALUE_MULHI_S : VALUE_MULHI_U, a, b);

    unsigned full = mnemonic_has(m, MOD_HI) ? 64 : mnemonic_has(m, MOD_WIDE) && bits <= 32 ? 2 * bits : bits;
    value_id product =
        make_binary(v, VALUE_MUL, make_resize(v, a, full, is_signed(c)), make_resize(v, b, full, is_signed(c)));
    return mnemonic_has(m, MOD_HI) ? make_extract(v, product, 16, 32) : product;
}

static value_id is_negative(struct values *v, value_id a)
{
    return make_with(v, VALUE_LT_S, a, 0);
}

static value_id negate(struct values *v, value_id a)
{
    return make_binary(v, VALUE_SUB, constant_like(v, a, 0), a);
}

static value_id low_mask(struct values *v, unsigned bits, value_id length)
{
    return make_with(v, VALUE_SUB, make_binary(v, VALUE_SHL, value_constant(v, bits, 1), length), 1);
}

/* Bit by bit, `choice ? a : b`. */
static value_id blend(struct values *v, value_id choice, value_id a, value_id b)
{
    return make_binary(v, VALUE_XOR, b, make_binary(v, VALUE_AND, choice, make_binary(v, VALUE_XOR, a, b)));
}

static value_id bit_field(struct computation *c, value_id a, value_id position, value_id length)
{
    struct values *v = c->values;
    unsigned bits = value_at(v, a)->bits;
    value_id mask = low_mask(v, bits, length);
    if (!is_signed(c))
        return make_binary(v, VALUE_AND, make_binary(v, VALUE_SHR_U, a, position), mask);
    value_id top = make_with(v, VALUE_SUB, make_binary(v, VALUE_ADD, position, length), 1);
    value_id sign = make_resize(v, make_extract(v, make_binary(v, VALUE_SHR_S, a, top), 0, 1), bits, true);
    value_id field = blend(v, mask, make_binary(v, VALUE_SHR_S, a, position), sign);
    return make_select(v, make_with(v, VALUE_EQ, length, 0), value_constant(v, bits, 0), field);
}

static value_id byte_input(const struct computation *c, uint32_t index)
{
    return make_with(c->values, VALUE_AND, input(c, index, 32), 0xff);
}

/* A count that `.clamp` caps at 32, and `.wrap` takes modulo 32. */
static value_id count_input(const struct computation *c, uint32_t index)
{
    return mnemonic_has(c->mnemonic, MOD_CLAMP) ? make_with(c->values, VALUE_MIN_U, input(c, index, 32), 32)
                                                : make_with(c->values, VALUE_AND, input(c, index, 32), 31);
}

/* Of the video instructions, only the shift and add of whole words that CUB pads its indices with. */
static value_id video_shift(struct computation *c, value_id a)
{
    const struct mnemonic *m = c->mnemonic;
    if (c->has_selectors || m->mode != MODE_ADD || m->types[1].kind != TYPE_UNSIGNED)
        return NO_VALUE;
    value_id shifted = make_binary(c->values, m->opcode == OP_VSHL ? VALUE_SHL : VALUE_SHR_U, a, count_input(c, 1));
    return make_binary(c->values, VALUE_ADD, shifted, input(c, 2, 32));
}

static value_id insert_bits(struct computation *c, unsigned bits)
{
    struct values *v = c->values;
    value_id mask = make_binary(v, VALUE_SHL, low_mask(v, bits, byte_input(c, 3)), byte_input(c, 2));
    return blend(v, mask, make_binary(v, VALUE_SHL, input(c, 0, bits), byte_input(c, 2)), input(c, 1, bits));
}

static value_id find_top_bit(struct computation *c, value_id a, unsigned bits)
{
    struct values *v = c->values;
    if (is_signed(c))
        a = make_select(v, is_negative(v, a), make_not(v, a), a);
    value_id zeros = make_plain(v, VALUE_CLZ, 32, a, NO_VALUE, NO_VALUE);
    if (!mnemonic_has(c->mnemonic, MOD_SHIFTAMT))
        return make_binary(v, VALUE_SUB, value_constant(v, 32, bits - 1), zeros);
    return make_select(v, make_with(v, VALUE_EQ, a, 0), value_constant(v, 32, UINT32_MAX), zeros);
}

static value_id funnel_shift(struct computation *c)
{
    struct values *v = c->values;
    value_id both = make_concat(v, input(c, 0, 32), input(c, 1, 32));
    bool left = c->mnemonic->mode == MODE_LEFT;
    return make_extract(v, make_binary(v, left ? VALUE_SHL : VALUE_SHR_U, both, count_input(c, 2)), left ? 32 : 0, 32);
}

static value_id look_up_bits(struct computation *c)
{
    struct values *v = c->values;
    value_id table = input(c, 3, 8), rows[8];
    for (unsigned row = 0; row < 8; row++)
        rows[row] = make_resize(v, make_extract(v, table, row, 1), 32, true);
    for (size_t half = 4, operand = 0; half; half /= 2, operand++)
        for (size_t row = 0; row < half; row++)
            rows[row] = blend(v, input(c, (uint32_t)operand, 32), rows[row + half], rows[row]);
    return rows[0];
}

static value_id in_window(struct values *v, value_id address, enum window window)
{
    return make_with(v, VALUE_LT_U, make_with(v, VALUE_SUB, address, window), WINDOW_SIZE);
}

static value_id in_own_block(struct values *v, value_id address)
{
    struct value own = {.kind = VALUE_SPECIAL, .bits = 32, .special = {SPECIAL_CLUSTER_CTARANK, 0}};
    value_id rank = make_with(v, VALUE_AND, make_extract(v, address, RANK_SHIFT, 32), RANK_MASK);
    return make_binary(v, VALUE_EQ, rank, value_intern(v, own));
}

static value_id test_space(struct computation *c)
{
    struct values *v = c->values;
    value_id address = input(c, 0, 64);
    if (c->is_constant_address)
        return c->mnemonic->spaces[0] == SPACE_CONST ? TRUE_VALUE : FALSE_VALUE;
    switch (c->mnemonic->spaces[0]) {
    case SPACE_SHARED:
        return make_binary(v, VALUE_AND, in_window(v, address, SHARED_WINDOW),
                           c->may_be_remote ? in_own_block(v, address) : TRUE_VALUE);
    case SPACE_CLUSTER: return in_window(v, address, SHARED_WINDOW);
    case SPACE_LOCAL: return in_window(v, address, LOCAL_WINDOW);
    case SPACE_GLOBAL:
        return make_not(
            v, make_binary(v, VALUE_OR, in_window(v, address, SHARED_WINDOW), in_window(v, address, LOCAL_WINDOW)));
    default: return FALSE_VALUE;
    }
}

/* Global, constant and parameter addresses are taken to be generic ones already. */
static value_id convert_address(struct computation *c, value_id a)
{
    struct values *v = c->values;
    enum space space = c->mnemonic->spaces[0];
    if (space != SPACE_SHARED && space != SPACE_CLUSTER && space != SPACE_LOCAL) {
        int64_t offset;
        v->items[value_split_offset(v, a, &offset)].is_pointer = true;
        return a;
    }
    enum window window = space == SPACE_LOCAL ? LOCAL_WINDOW : SHARED_WINDOW;
    if (!mnemonic_has(c->mnemonic, MOD_TO))
        return make_plain(v, VALUE_TO_GENERIC, value_at(v, a)->bits, a, constant_like(v, a, window), NO_VALUE);
    return value_at(v, a)->kind == VALUE_TO_GENERIC ? value_at(v, a)->args[0] : make_with(v, VALUE_SUB, a, window);
}

static value_id map_to_rank(struct computation *c, value_id a, unsigned bits)
{
    struct values *v = c->values;
    value_id rank = make_with(v, VALUE_SHL, make_with(v, VALUE_AND, input(c, 1, bits), RANK_MASK), RANK_SHIFT);
    return make_binary(v, VALUE_OR, make_with(v, VALUE_AND, a, ~((uint64_t)RANK_MASK << RANK_SHIFT)), rank);
}

/* NO_VALUE for an instruction that is left opaque. */
static value_id integer_result(struct computation *c)
{
    struct values *v = c->values;
    const struct mnemonic *m = c->mnemonic;
    unsigned bits = width(m->types[0]);
    bool sign = is_signed(c);
    value_id a = input(c, 0, bits);

    switch (m->opcode) {
    case OP_ADD:
    case OP_ADDC: return add_with_carry(c, VALUE_ADD, a, input(c, 1, bits));
    case OP_SUB:
    case OP_SUBC: return add_with_carry(c, VALUE_SUB, a, input(c, 1, bits));
    case OP_MUL:
    case OP_MUL24: return multiply(c, bits);
    case OP_MAD:
    case OP_MADC:
    case OP_MAD24: a = multiply(c, bits); return add_with_carry(c, VALUE_ADD, a, input(c, 2, value_at(v, a)->bits));
    case OP_DIV: return make_binary(v, sign ? VALUE_DIV_S : VALUE_DIV_U, a, input(c, 1, bits));
    case OP_REM: return make_binary(v, sign ? VALUE_REM_S : VALUE_REM_U, a, input(c, 1, bits));
    case OP_MIN: return make_binary(v, sign ? VALUE_MIN_S : VALUE_MIN_U, a, input(c, 1, bits));
    case OP_MAX: return make_binary(v, sign ? VALUE_MAX_S : VALUE_MAX_U, a, input(c, 1, bits));
    case OP_ABS: return make_select(v, is_negative(v, a), negate(v, a), a);
    case OP_NEG: return negate(v, a);
    case OP_AND: return make_binary(v, VALUE_AND, a, input(c, 1, bits));
    case OP_OR: return make_binary(v, VALUE_OR, a, input(c, 1, bits));
    case OP_XOR: return make_binary(v, VALUE_XOR, a, input(c, 1, bits));
    case OP_NOT: return make_not(v, a);
    case OP_CNOT: return make_select(v, make_with(v, VALUE_EQ, a, 0), constant_like(v, a, 1), constant_like(v, a, 0));
    case OP_LOP3: return look_up_bits(c);
    case OP_SHL: return make_binary(v, VALUE_SHL, a, input(c, 1, 32));
    case OP_SHR: return make_binary(v, sign ? VALUE_SHR_S : VALUE_SHR_U, a, input(c, 1, 32));
    case OP_SHF: return funnel_shift(c);
    case OP_VSHL:
    case OP_VSHR: return video_shift(c, a);
    case OP_BFE: return bit_field(c, a, byte_input(c, 1), byte_input(c, 2));
    case OP_SZEXT: return bit_field(c, a, value_constant(v, 32, 0), count_input(c, 1));
    case OP_BFI: return insert_bits(c, bits);
    case OP_BMSK: return make_binary(v, VALUE_SHL, low_mask(v, 32, count_input(c, 1)), count_input(c, 0));
    case OP_BFIND: return find_top_bit(c, a, bits);
    case OP_POPC: return make_plain(v, VALUE_POPC, 32, a, NO_VALUE, NO_VALUE);
    case OP_CLZ: return make_plain(v, VALUE_CLZ, 32, a, NO_VALUE, NO_VALUE);
    case OP_BREV: return make_plain(v, VALUE_BREV, bits, a, NO_VALUE, NO_VALUE);
    case OP_PRMT: return m->mode ? NO_VALUE : make_plain(v, VALUE_PRMT, 32, a, input(c, 1, 32), input(c, 2, 32));
    case OP_CVTA: return convert_address(c, a);
    case OP_MAPA: return map_to_rank(c, a, bits);
    case OP_GETCTARANK: return make_with(v, VALUE_AND, make_with(v, VALUE_SHR_U, a, RANK_SHIFT), RANK_MASK);
    case OP_CVT:
        if (!is_integer(m->types[1]) || mnemonic_has(m, MOD_PACK))
            return NO_VALUE;
        return make_resize(v, input(c, 0, width(m->types[1])), bits, m->types[1].kind == TYPE_SIGNED);
    default: return NO_VALUE;
    }
}

static bool is_ordered_constant(const struct values *v, value_id id)
{
    const struct value *value = value_at(v, id);
    uint64_t infinity = value->bits == 64 ? UINT64_C(0x7ff) << 52 : value->bits == 32 ? 0xffU << 23 : 0;
    return value->kind == VALUE_CONSTANT && (value->number & (sign_bit(value->bits) - 1)) <= infinity;
}

/*
 * A test of floats is named by what NaN and subnormal numbers do to it, which `arith` leaves out. So `geu` is the
 * negation of `lt`, and `ge` that of `ltu`.
 */
static value_id test_floats(struct computation *c, enum value_kind kind, value_id a, value_id b, bool negated)
{
    const char *text = c->mnemonic->text;
    bool if_nan = mnemonic_has(c->mnemonic, MOD_UNORDERED) != negated;
    uint64_t name = if_nan + 2U * !!strstr(text, ".ftz") + 4U * !!strstr(text, ".bf16");
    if (name <= 1 && is_ordered_constant(c->values, a) && is_ordered_constant(c->values, b))
        return make_binary(c->values, kind, a, b);
    bool swaps = kind == VALUE_FLOAT_EQ && value_at(c->values, b)->kind != VALUE_CONSTANT &&
                 (a > b || value_at(c->values, a)->kind == VALUE_CONSTANT);
    return value_intern(
        c->values, (struct value){.kind = kind, .bits = 1, .args = {swaps ? b : a, swaps ? a : b}, .number = name});
}

static value_id compare_numbers(struct computation *c, struct type type)
{
    enum compare how = c->mnemonic->compare;
    bool floats = type.kind == TYPE_FLOAT, sign = type.kind == TYPE_SIGNED && !mnemonic_has(c->mnemonic, MOD_UNSIGNED);
    if ((!floats && !is_integer(type)) || how < CMP_EQ || how > CMP_GE)
        return NO_VALUE;
    bool equates = how == CMP_EQ || how == CMP_NE, swaps = how == CMP_GT || how == CMP_LE;
    bool negated = how == CMP_NE || how == CMP_GE || how == CMP_LE;
    value_id first = input(c, 0, width(type)), second = input(c, 1, width(type));
    value_id a = swaps ? second : first, b = swaps ? first : second;
    value_id test = floats ? test_floats(c, equates ? VALUE_FLOAT_EQ : VALUE_FLOAT_LT, a, b, negated)
                           : make_binary(c->values,
                                         equates ? VALUE_EQ
                                         : sign  ? VALUE_LT_S
                                                 : VALUE_LT_U,
                                         a, b);
    return negated ? make_not(c->values, test) : test;
}

/* Whether it is a NaN that the code spells out, or a choice that has fallen on one. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static value_id is_written_nan(struct values *v, value_id id, unsigned bits, unsigned depth)
{
    const struct value value = *value_at(v, id);
    uint64_t infinity = bits == 64 ? UINT64_C(0x7ff) << 52 : 0xffU << 23;
    if (value.kind == VALUE_SELECT && depth)
        return make_select(v, value.args[0], is_written_nan(v, value.args[1], bits, depth - 1),
                           is_written_nan(v, value.args[2], bits, depth - 1));
    return value.kind == VALUE_CONSTANT && (value.number & (sign_bit(bits) - 1)) > infinity ? TRUE_VALUE : FALSE_VALUE;
}

static value_id compare(struct computation *c, struct type type)
{
    enum { CHOICES_FOLLOWED = 2 };
    struct values *v = c->values;
    value_id test = compare_numbers(c, type), unordered = FALSE_VALUE;
    for (uint32_t i = 0; i < 2 && type.kind == TYPE_FLOAT && type.bits >= 32; i++)
        unordered = make_binary(v, VALUE_OR, unordered,
                                is_written_nan(v, input(c, i, width(type)), width(type), CHOICES_FOLLOWED));
    if (!test || unordered == FALSE_VALUE)
        return test;
    return make_select(v, unordered, mnemonic_has(c->mnemonic, MOD_UNORDERED) ? TRUE_VALUE : FALSE_VALUE, test);
}

/* Joins a test with the predicate that is the given input, if the instruction says how. */
static value_id connect(struct computation *c, value_id test, uint32_t index)
{
    enum mode mode = c->mnemonic->mode;
    if (mode != MODE_AND && mode != MODE_OR && mode != MODE_XOR)
        return test;
    enum value_kind kind = mode == MODE_AND ? VALUE_AND : mode == MODE_OR ? VALUE_OR : VALUE_XOR;
    return make_binary(c->values, kind, test, input(c, index, 1));
}

static value_id set_predicates(struct computation *c)
{
    value_id test = compare(c, c->mnemonic->types[0]);
    if (!test)
        return NO_VALUE;
    if (c->output_count > 1)
        c->outputs[1] = connect(c, make_not(c->values, test), 2);
    return connect(c, test, 2);
}

static value_id set_number(struct computation *c)
{
    enum { FLOAT_ONE = 0x3f800000 };
    struct type type = c->mnemonic->types[0];
    value_id test = compare(c, c->mnemonic->types[1]);
    if (!test || (!is_integer(type) && (type.kind != TYPE_FLOAT || type.bits != 32)))
        return NO_VALUE;
    value_id truth = value_constant(c->values, width(type), is_integer(type) ? UINT64_MAX : FLOAT_ONE);
    return make_select(c->values, connect(c, test, 2), truth, constant_like(c->values, truth, 0));
}

static value_id select_by_sign(struct computation *c, unsigned bits)
{
    value_id number = input(c, 2, 32), zero = value_constant(c->values, 32, 0);
    value_id is_below = c->mnemonic->types[1].kind == TYPE_FLOAT ? test_floats(c, VALUE_FLOAT_LT, number, zero, true)
                                                                 : is_negative(c->values, number);
    return make_select(c->values, is_below, input(c, 1, bits), input(c, 0, bits));
}

/* Copies, or packs several inputs into one output, or unpacks one input into several. */
static value_id move(struct computation *c, unsigned bits)
{
    if (c->input_count == c->output_count) {
        for (uint32_t i = 0; i < c->output_count; i++)
            c->outputs[i] = input(c, i, bits);
        return c->outputs[0];
    }
    uint32_t parts = c->input_count * c->output_count;
    if ((parts != c->input_count && parts != c->output_count) || !parts || bits % parts ||
        c->mnemonic->types[0].bits > 64)
        return NO_VALUE;
    unsigned part = bits / parts;
    if (c->input_count == 1) {
        for (uint32_t i = 0; i < parts; i++)
            c->outputs[i] = make_extract(c->values, input(c, 0, bits), i * part, part);
        return c->outputs[0];
    }
    value_id packed = input(c, 0, part);
    for (uint32_t i = 1; i < parts; i++)
        packed = make_concat(c->values, packed, input(c, i, part));
    return packed;
}

/* The answer to a `try_cancel` is opaque. The engine keeps in its lowest bit whether it brings work. */
static value_id test_cancellation(struct computation *c)
{
    if (c->input_count != 1 || c->mnemonic->types[0].kind != TYPE_PRED)
        return NO_VALUE;
    /* It is loaded whole, or in halves that a `mov` packs. */
    const struct value *answer = value_at(c->values, c->inputs[0]);
    value_id low = answer->kind == VALUE_OPAQUE ? answer->args[0] : c->inputs[0];
    return value_at(c->values, low)->kind == VALUE_RESULT ? make_resize(c->values, low, 1, false) : NO_VALUE;
}

static value_id first_result(struct computation *c)
{
    const struct mnemonic *m = c->mnemonic;
    unsigned bits = width(m->types[0]);
    bool is_float = m->types[0].kind == TYPE_FLOAT;
    switch (m->opcode) {
    case OP_MOV: return move(c, bits);
    case OP_SETP: return set_predicates(c);
    case OP_SET: return set_number(c);
    case OP_SELP: return make_select(c->values, input(c, 2, 1), input(c, 0, bits), input(c, 1, bits));
    case OP_SLCT: return select_by_sign(c, bits);
    case OP_ISSPACEP: return test_space(c);
    case OP_CLUSTERLAUNCHCONTROL_QUERY_CANCEL: return test_cancellation(c);
    default: break;
    }
    if (is_float && m->opcode == OP_NEG)
        return make_with(c->values, VALUE_XOR, input(c, 0, bits), sign_bit(bits));
    if (is_float && m->opcode == OP_ABS)
        return make_with(c->values, VALUE_AND, input(c, 0, bits), sign_bit(bits) - 1);
    return is_integer(m->types[0]) && !mnemonic_has(m, MOD_SAT) ? integer_result(c) : NO_VALUE;
}

void compute(struct computation *computation)
{
    value_id first = computation->output_count ? first_result(computation) : NO_VALUE;
    computation->outputs[0] = first;
    if (first && computation->mnemonic->opcode == OP_LOP3)
        computation->outputs[1] =
            connect(computation, make_not(computation->values, make_with(computation->values, VALUE_EQ, first, 0)), 4);
    for (uint32_t i = 0; i < computation->output_count; i++)
        if (!computation->outputs[i])
            opaque(computation);
}
