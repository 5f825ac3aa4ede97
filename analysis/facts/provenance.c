#include "analysis/facts/provenance.h"

#include "analysis/ir/limits.h"

static const struct provenance no_origin = {NO_VALUE, NOT_AN_ADDRESS, SPACE_GENERIC};

const struct variable *root_variable(const struct kernel *kernel, value_id root)
{
    const struct value *value = kernel_value(kernel, root);
    return value->kind == VALUE_ADDRESS ? kernel->objects.items[value->object].variable : NULL;
}

static struct provenance param_origin(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    const struct operand *formal = &kernel->function->parameters.items[value->param.index];
    if (formal->variable->pointee == SPACE_SHARED)
        return (struct provenance){id, OBJECT_ADDRESS, SPACE_SHARED};
    return value->bits == kernel->address_bits ? (struct provenance){id, MAY_BE_ADDRESS, SPACE_GLOBAL} : no_origin;
}

/* A pointer that the host left in memory is a global one. One that the kernel may have put there can be any. */
static struct provenance result_origin(const struct kernel *kernel, const struct provenance *provenance, value_id id)
{
    const struct op *op = value_op(kernel, id);
    if (op_opcode(op) == OP_SHFL)
        return kernel_value(kernel, id)->result.index == 0 ? provenance[op_operand(op, 1)] : no_origin;
    if (kernel_value(kernel, id)->bits != kernel->address_bits)
        return no_origin;
    enum space space = op->mnemonic->spaces[0] ? op->mnemonic->spaces[0] : provenance[op_operand(op, 1)].space;
    bool from_host = op->effect != EFFECT_LOAD || space == SPACE_GLOBAL || space == SPACE_CONST || space == SPACE_PARAM;
    return (struct provenance){id, MAY_BE_ADDRESS, from_host ? SPACE_GLOBAL : SPACE_GENERIC};
}

static struct provenance surer(struct provenance a, struct provenance b)
{
    return b.certainty > a.certainty ? b : a;
}

/* Of a value that is one or the other. */
static struct provenance either(struct provenance a, struct provenance b)
{
    if (a.certainty == NOT_AN_ADDRESS || b.certainty == NOT_AN_ADDRESS)
        return surer(a, b);
    return (struct provenance){a.root == b.root ? a.root : NO_VALUE, surer(a, b).certainty,
                               a.space == b.space ? a.space : SPACE_GENERIC};
}

/* A mask that keeps the high bits aligns an address. One that keeps the low bits makes a number of it. */
static struct provenance masked(const struct kernel *kernel, const struct provenance *provenance,
                                const struct value *value)
{
    const struct value *mask = kernel_value(kernel, value->args[1]);
    if (mask->kind == VALUE_CONSTANT && !(mask->number >> 16))
        return no_origin;
    return surer(provenance[value->args[0]], provenance[value->args[1]]);
}

static struct provenance operation_origin(const struct kernel *kernel, const struct provenance *provenance,
                                          const struct value *value)
{
    struct provenance a = provenance[value->args[0]], b = provenance[value->args[1]];
    switch (value->kind) {
    case VALUE_ADD:
    case VALUE_OR:
    case VALUE_XOR: return surer(a, b);
    case VALUE_AND: return masked(kernel, provenance, value);
    case VALUE_SUB: return b.certainty >= a.certainty && b.certainty > MAY_BE_ADDRESS ? no_origin : a;
    case VALUE_SELECT: return either(b, provenance[value->args[2]]);
    case VALUE_MIN_U:
    case VALUE_MAX_U: return either(a, b);
    case VALUE_ZEXT:
    case VALUE_SEXT: return a;
    case VALUE_EXTRACT: {
        bool fits = a.certainty == OBJECT_ADDRESS || kernel->module->address_bits != 64;
        return fits && value->bits >= 32 && value_is_constant(&kernel->values, value->args[1], 0) ? a : no_origin;
    }
    case VALUE_TO_GENERIC: {
        enum space space =
            value_is_constant(&kernel->values, value->args[1], LOCAL_WINDOW) ? SPACE_LOCAL : SPACE_SHARED;
        return (struct provenance){a.certainty == OBJECT_ADDRESS ? a.root : NO_VALUE, OBJECT_ADDRESS, space};
    }
    default: return no_origin;
    }
}

static struct provenance origin_of(const struct kernel *kernel, const struct provenance *provenance, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    struct provenance origin = no_origin;
    if (value_is_operation(value)) {
        origin = operation_origin(kernel, provenance, value);
    } else if (value->kind == VALUE_PHI) {
        struct ids inputs = value_inputs(&kernel->values, id);
        origin = provenance[id];
        vec_each (input, &inputs)
            origin = either(origin, provenance[*input]);
    } else if (value->kind == VALUE_ADDRESS) {
        origin = (struct provenance){id, OBJECT_ADDRESS, root_variable(kernel, id)->space};
    } else if (value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_RESERVED_SHARED) {
        origin = (struct provenance){id, OBJECT_ADDRESS, SPACE_SHARED};
    } else if (value->kind == VALUE_PARAM) {
        origin = param_origin(kernel, id);
    } else if (value->kind == VALUE_RESULT) {
        origin = result_origin(kernel, provenance, id);
    } else if (value->kind == VALUE_EXTERNAL) {
        origin = (struct provenance){id, MAY_BE_ADDRESS, SPACE_GENERIC};
    }
    if (value->is_pointer && origin.certainty == MAY_BE_ADDRESS)
        return (struct provenance){origin.root, GLOBAL_ADDRESS, SPACE_GLOBAL};
    return origin;
}

const struct provenance *find_provenance(const struct kernel *kernel)
{
    struct provenance *provenance = arena_array(kernel->arena, struct provenance, kernel->values.count);
    value_id stale = TRUE_VALUE + 1; /* the first value whose inputs have changed */
    for (unsigned pass = 0; stale < kernel->values.count && pass < MAX_DATAFLOW_PASSES; pass++) {
        for (value_id id = stale; id < kernel->values.count; id++)
            provenance[id] = origin_of(kernel, provenance, id);

        stale = kernel->values.count;
        vec_each (loop, &kernel->loops) {
            struct range phis = kernel->blocks[loop->header].phis;
            for (value_id id = phis.first; id < phis.first + phis.count && id < stale; id++) {
                struct provenance now = origin_of(kernel, provenance, id), before = provenance[id];
                if (now.root != before.root || now.certainty != before.certainty || now.space != before.space)
                    stale = id;
            }
        }
    }
    return provenance;
}
