/* An equality between a truth value of 0 or -1 and one of 0 or 1. */
#include "analysis/rules/check.h"

enum { MAX_EXPRESSION = 24 };

/* Which numbers a value can be. */
enum possibility { CAN_BE_ZERO = 1 << 0, CAN_BE_ONE = 1 << 1, CAN_BE_ALL_ONES = 1 << 2, CAN_BE_OTHER = 1 << 3 };
enum { FLAG = CAN_BE_ZERO | CAN_BE_ONE, MASK = CAN_BE_ZERO | CAN_BE_ALL_ONES };
typedef unsigned possibility_set;

static const uint64_t possible_numbers[] = {0, 1, UINT64_MAX};

static possibility_set of_number(uint64_t number, unsigned bits)
{
    for (unsigned i = 0; i < COUNT_OF(possible_numbers); i++)
        if (!((number ^ possible_numbers[i]) & bit_mask(bits)))
            return 1U << i;
    return CAN_BE_OTHER;
}

static possibility_set of_operation(const struct value *value, unsigned width, possibility_set a, possibility_set b)
{
    if (value->kind == VALUE_AND && (!(a & ~FLAG) || !(b & ~FLAG)))
        return FLAG;
    possibility_set set = (a | b) & CAN_BE_OTHER;
    for (unsigned i = 0; i < COUNT_OF(possible_numbers); i++)
        for (unsigned j = 0; j < COUNT_OF(possible_numbers); j++)
            if (a >> i & b >> j & 1)
                set |= of_number(arith(value->kind, width, 0, possible_numbers[i] & bit_mask(width),
                                       possible_numbers[j] & bit_mask(width), 0),
                                 value->bits);
    return set;
}

/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static possibility_set possibilities_within(const struct kernel *kernel, value_id id, unsigned *fuel)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_CONSTANT || value->kind == VALUE_NONE)
        return of_number(value->number, value->bits);
    if (value->bits == 1)
        return FLAG;
    if (!*fuel)
        return CAN_BE_OTHER;
    --*fuel;

    struct ids inputs = value_inputs(&kernel->values, id);
    possibility_set set = 0;
    switch (value->kind) {
    case VALUE_PHI:
    case VALUE_SELECT:
        for (uint32_t i = value->kind == VALUE_SELECT; i < inputs.count && !(set & CAN_BE_OTHER); i++)
            set |= possibilities_within(kernel, inputs.items[i], fuel);
        return set;
    case VALUE_SHR_U:
    case VALUE_SHR_S:
        if (!value_is_constant(&kernel->values, value->args[1], value->bits - 1U))
            return CAN_BE_OTHER;
        return value->kind == VALUE_SHR_U ? FLAG : MASK;
    case VALUE_AND:
    case VALUE_OR:
    case VALUE_XOR:
    case VALUE_SUB:
    case VALUE_ZEXT:
    case VALUE_SEXT:
    case VALUE_EXTRACT:
        set = possibilities_within(kernel, value->args[1], fuel);
        return of_operation(value, kernel_value(kernel, value->args[0])->bits,
                            possibilities_within(kernel, value->args[0], fuel), set);
    default: return CAN_BE_OTHER;
    }
}

static possibility_set possibilities(const struct kernel *kernel, value_id id)
{
    unsigned fuel = MAX_EXPRESSION;
    return possibilities_within(kernel, id, &fuel);
}

static bool mismatches(const struct kernel *kernel, value_id mask, value_id flag)
{
    if (value_is_constant(&kernel->values, flag, 1))
        return value_site(kernel, mask)->insn->mnemonic->opcode == OP_SET && possibilities(kernel, mask) == MASK;
    return kernel_value(kernel, flag)->kind != VALUE_CONSTANT && possibilities(kernel, mask) == MASK &&
           possibilities(kernel, flag) == FLAG;
}

/* Where a value is made. A phi has no instruction of its own. */
static const struct site *made_at(const struct kernel *kernel, value_id id)
{
    return value_is_operation(kernel_value(kernel, id)) ? value_site(kernel, id) : NULL;
}

static void check(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *test = kernel_value(kernel, id);
        if (test->kind != VALUE_EQ)
            continue;
        const struct value *left = kernel_value(kernel, test->args[0]);
        if ((left->kind == VALUE_XOR || left->kind == VALUE_SUB) &&
            value_is_constant(&kernel->values, test->args[1], 0))
            test = left;
        for (unsigned side = 0; side < 2; side++) {
            value_id mask = test->args[side], flag = test->args[!side];
            if (kernel_value(kernel, mask)->kind == VALUE_CONSTANT || !mismatches(kernel, mask, flag))
                continue;
            struct diagnostic *diagnostic = lint_report(
                lint, value_site(kernel, id), "a 0/-1 mask is compared with a 0/1 flag, so true never equals true");
            lint_relate(lint, diagnostic, made_at(kernel, mask), ROLE_ORIGIN, "true is -1 here");
            lint_relate(lint, diagnostic, made_at(kernel, flag), ROLE_ORIGIN, "true is 1 here");
            diagnostic->help = "negate the mask, or take its lowest bit, before the comparison";
        }
    }
}

const struct rule rule_mask_compare = {
    .id = "mask-compare",
    .group = RULES_MEMORY,
    .level = LEVEL_WARNING,
    .summary = "A mask of 0 or -1 is tested for equality with a flag of 0 or 1.",
    .why = "`set` and `selp -1, 0` write all ones for true, while a C truth value is 1. The two are equal only when "
           "both are false, so half of the cases go the wrong way.",
    .silent_on = "Masks normalised by `neg`, `and 1` or `abs`; a mask compared with another mask, or with zero.",
    .bad = "set.gt.u32.u32 %mask, %a, %b;\n"
           "selp.u32 %flag, 1, 0, %ascending;\n"
           "setp.eq.u32 %swap, %mask, %flag;",
    .fixed = "set.gt.u32.u32 %mask, %a, %b;\n"
             "neg.s32 %greater, %mask;\n"
             "selp.u32 %flag, 1, 0, %ascending;\n"
             "setp.eq.u32 %swap, %greater, %flag;",
    .check = check,
};
