#include "analysis/facts/alignment.h"

#include "analysis/ir/walk.h"

enum { MAX_DEPTH = 16 };

static int shift_count(uint64_t number)
{
    return number < 64 ? (int)number : 64;
}

/* How many low bits a constant, a mask or a shift plainly leaves at 0. */
static int low_zeros(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, before_resizing(kernel, id));
    const struct value *constant = value_is_operation(value) ? kernel_value(kernel, value->args[1]) : value;
    if (constant->kind != VALUE_CONSTANT || !constant->number)
        return 0;
    if (value->kind == VALUE_SHL)
        return shift_count(constant->number);
    return value == constant || value->kind == VALUE_AND || value->kind == VALUE_MUL ? __builtin_ctzll(constant->number)
                                                                                     : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool host_decides_bits(const struct facts *facts, value_id root, value_id id, int bits, unsigned depth)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (id == root || bits <= 0 || !(depends_on(facts, id) & STEERABLE & ~DEPENDS_ON_CTAID))
        return false;
    bool keeps_places = value->kind == VALUE_ADD || value->kind == VALUE_SUB || value->kind == VALUE_MUL ||
                        value->kind == VALUE_AND || value->kind == VALUE_OR || value->kind == VALUE_XOR ||
                        value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || value->kind == VALUE_TO_GENERIC ||
                        resized_value(facts->kernel, id);
    if ((!keeps_places && value->kind != VALUE_SHL) || depth == MAX_DEPTH)
        return true;
    const struct value *second = kernel_value(facts->kernel, value->args[1]);
    if (second->kind == VALUE_CONSTANT && value->kind == VALUE_SHL)
        bits -= shift_count(second->number);
    else if (value->kind == VALUE_MUL)
        bits -= low_zeros(facts->kernel, value->args[0]) + low_zeros(facts->kernel, value->args[1]);
    else if (value->kind == VALUE_SHL)
        return true;
    return host_decides_bits(facts, root, value->args[0], bits, depth + 1) ||
           host_decides_bits(facts, root, value->args[1], bits, depth + 1);
}

bool host_decides_alignment(const struct facts *facts, const struct access *access)
{
    return host_decides_bits(facts, access->root, access->address, __builtin_ctz(access->size), 0);
}
