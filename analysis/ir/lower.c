#include "analysis/ir/lower.h"

#include "analysis/ir/compute.h"
#include "analysis/ir/inline.h"
#include "analysis/ir/operands.h"
#include "analysis/ir/simplify.h"

struct lowering {
    struct ssa *ssa;
    struct values *values;
    block_id block;
    const struct call_frame *frame;
    const struct site *site;
    value_id guard;
};

static value_id read_slot(struct lowering *l, struct slot slot, uint32_t size)
{
    const struct slots *slots = &l->ssa->slots;
    value_id value = NO_VALUE;
    for (uint32_t piece = piece_at(slots, slot); slots->cuts.items[piece].offset < slot.offset + size; piece++) {
        value_id part = ssa_read(l->ssa, piece_variable(l->ssa, piece));
        value = value ? make_concat(l->values, value, part) : part;
    }
    return value;
}

static void write_slot(struct lowering *l, struct slot slot, uint32_t size, value_id value)
{
    const struct slots *slots = &l->ssa->slots;
    value = make_resize(l->values, value, 8 * size, false);
    for (uint32_t piece = piece_at(slots, slot); slots->cuts.items[piece].offset < slot.offset + size; piece++) {
        unsigned lowest = 8 * (slots->cuts.items[piece].offset - slot.offset);
        value_id part = make_extract(l->values, value, lowest, 8 * piece_size(slots, piece));
        ssa_write(l->ssa, piece_variable(l->ssa, piece), part, l->guard);
    }
}

static value_id read_register(struct lowering *l, uint32_t reg)
{
    return ssa_read(l->ssa, l->frame->first_register + reg);
}

static value_id read_address(struct lowering *l, const struct operand *operand)
{
    struct value address = {.kind = VALUE_ADDRESS, .bits = 64};
    address.object = object_of(&l->ssa->slots, l->frame, operand->variable);
    value_id value = value_intern(l->values, address);
    /* An access that names no state space takes the variable's generic address. */
    enum space space = operand->variable->space;
    if (operand->in_brackets && l->site->insn->mnemonic->spaces[0] == SPACE_GENERIC &&
        (space == SPACE_SHARED || space == SPACE_LOCAL)) {
        value_id window = value_constant(l->values, 64, space == SPACE_SHARED ? SHARED_WINDOW : LOCAL_WINDOW);
        value = make_plain(l->values, VALUE_TO_GENERIC, 64, value, window, NO_VALUE);
    }
    if (!operand->indexed)
        return value;
    value_id index = make_resize(l->values, read_register(l, operand->reg), 64, true);
    return make_binary(l->values, VALUE_ADD, value,
                       make_with(l->values, VALUE_MUL, index, operand->variable->element_size));
}

/* As wide as its register. An operand that has none is 64 bits wide. */
static value_id read_scalar(struct lowering *l, const struct operand *operand)
{
    value_id value;
    switch (operand->kind) {
    case OPERAND_REGISTER: value = read_register(l, operand->reg); break;
    case OPERAND_VARIABLE: value = read_address(l, operand); break;
    case OPERAND_SPECIAL:
        value = value_intern(l->values, (struct value){.kind = VALUE_SPECIAL,
                                                       .bits = operand->special == SPECIAL_OTHER_GRID ? 64 : 32,
                                                       .special = {operand->special, operand->component}});
        break;
    case OPERAND_CONSTANT: return value_constant(l->values, 64, (uint64_t)operand->value);
    case OPERAND_FUNCTION: return value_constant(l->values, 64, operand->function ? operand->function->id + 1U : 0);
    default: return value_constant(l->values, 64, 0);
    }
    if (operand->negated)
        return make_not(l->values, value);
    return operand->value ? make_with(l->values, VALUE_ADD, value, (uint64_t)operand->value) : value;
}

static void write_scalar(struct lowering *l, const struct operand *operand, value_id value, bool is_signed)
{
    if (operand->kind != OPERAND_REGISTER)
        return;
    uint32_t variable = l->frame->first_register + operand->reg;
    ssa_write(l->ssa, variable, make_resize(l->values, value, l->ssa->bits[variable], is_signed), l->guard);
}

static bool result_is_signed(const struct lowering *l)
{
    return l->site->insn->mnemonic->types[0].kind == TYPE_SIGNED;
}

static uint32_t count_scalars(const struct operand *operand)
{
    struct operand_span elements = operand_elements(operand);
    uint32_t count = 0;
    vec_each (element, &elements)
        count += operand_elements(element).count;
    return count;
}

/* Returns how many values it has put in `into`. */
static uint32_t read_operand(struct lowering *l, const struct operand *operand, value_id *into)
{
    struct operand_span elements = operand_elements(operand);
    uint32_t count = 0;
    vec_each (outer, &elements) {
        struct operand_span inner = operand_elements(outer);
        vec_each (element, &inner)
            into[count++] = read_scalar(l, element);
    }
    return count;
}

/* A load gives as many bits as it reads. Otherwise the register tells. */
static unsigned result_bits(const struct lowering *l, const struct op *op, const struct operand *destination)
{
    unsigned bits = op->mnemonic->types[0].bits;
    bool loads = op_opcode(op) == OP_LD || op_opcode(op) == OP_LDU || op_opcode(op) == OP_ATOM;
    if (loads && bits >= 8)
        return bits < 64 ? bits : 64;
    return destination->kind == OPERAND_REGISTER ? l->ssa->bits[l->frame->first_register + destination->reg] : 64;
}

static void add_op(struct lowering *l, enum effect effect, struct operand_span operands, uint32_t first_read,
                   struct operand_span destinations)
{
    struct kernel *kernel = l->ssa->kernel;
    struct op op = {.site = l->site,
                    .mnemonic = l->site->insn->mnemonic,
                    .effect = effect,
                    .block = l->block,
                    .guard = l->guard,
                    .operands = arena_array(kernel->arena, struct range, operands.count),
                    .operand_count = operands.count};
    uint32_t input_count = 0;
    for (uint32_t i = first_read; i < operands.count; i++)
        input_count += count_scalars(&operands.items[i]);
    op.inputs.items = arena_alloc(kernel->arena, input_count, sizeof(value_id));
    for (uint32_t i = first_read; i < operands.count; i++) {
        uint32_t first = op.inputs.count;
        op.operands[i] = (struct range){first, read_operand(l, &operands.items[i], &op.inputs.items[first])};
        op.inputs.count += op.operands[i].count;
    }

    op.results = (struct range){l->values->count, destinations.count};
    for (uint32_t i = 0; i < destinations.count; i++) {
        uint8_t bits = (uint8_t)result_bits(l, &op, &destinations.items[i]);
        value_unique(l->values, (struct value){.kind = VALUE_RESULT, .bits = bits, .result = {kernel->ops.count, i}});
    }
    vec_push(kernel->arena, &kernel->ops, op);
    for (uint32_t i = 0; i < destinations.count; i++)
        write_scalar(l, &destinations.items[i], op.results.first + i, result_is_signed(l));
}

static void lower_op(struct lowering *l, enum effect effect)
{
    const struct insn *insn = l->site->insn;
    struct operand_span destinations = {0};
    if (insn_writes_first(insn))
        destinations = operand_elements(&insn->operands[0]);
    add_op(l, effect, (struct operand_span){insn->operands, insn->operand_count}, insn_first_read(insn), destinations);
}

static void lower_slot_access(struct lowering *l, struct slot slot)
{
    const struct insn *insn = l->site->insn;
    bool loads = insn->mnemonic->opcode == OP_LD;
    struct operand_span data = operand_elements(&insn->operands[loads ? 0 : 1]);
    uint32_t size = element_size(insn->mnemonic);
    vec_each (element, &data) {
        if (loads)
            write_scalar(l, element, read_slot(l, slot, size), result_is_signed(l));
        else
            write_slot(l, slot, size, read_scalar(l, element));
        slot.offset += size;
    }
}

static bool is_constant_address(const struct lowering *l, value_id address)
{
    int64_t offset;
    const struct value *base = value_at(l->values, value_split_offset(l->values, address, &offset));
    return base->kind == VALUE_ADDRESS && l->ssa->kernel->objects.items[base->object].variable->space == SPACE_CONST;
}

static void lower_computation(struct lowering *l)
{
    const struct insn *insn = l->site->insn;
    struct computation computation = {
        .values = l->values, .mnemonic = insn->mnemonic, .has_selectors = insn->operands[0].selected};
    struct operand_span destinations = operand_elements(&insn->operands[0]);
    for (uint32_t i = 1; i < insn->operand_count; i++) {
        const struct operand *operand = &insn->operands[i];
        if (computation.input_count + count_scalars(operand) > MAX_COMPUTATION_VALUES ||
            (operand->kind == OPERAND_SPECIAL && operand->special == SPECIAL_TIMER)) {
            lower_op(l, EFFECT_OPAQUE);
            return;
        }
        computation.has_selectors |= operand->selected;
        computation.input_count += read_operand(l, operand, &computation.inputs[computation.input_count]);
    }
    enum opcode opcode = insn->mnemonic->opcode;
    if (opcode == OP_ADDC || opcode == OP_SUBC || opcode == OP_MADC)
        computation.carry = ssa_read(l->ssa, carry_variable(l->ssa));

    computation.is_constant_address = opcode == OP_ISSPACEP && is_constant_address(l, computation.inputs[0]);
    computation.may_be_remote = l->ssa->kernel->uses[OP_MAPA];
    computation.output_count = destinations.count;
    compute(&computation);
    for (uint32_t i = 0; i < destinations.count; i++)
        write_scalar(l, &destinations.items[i], computation.outputs[i], result_is_signed(l));
    if (mnemonic_has(insn->mnemonic, MOD_CC))
        ssa_write(l->ssa, carry_variable(l->ssa), computation.carry ? computation.carry : FALSE_VALUE, l->guard);
}

/* Copies an argument or a result. Two `.param` variables are one object already. */
static void pass(struct lowering *l, const struct call_frame *from_frame, const struct operand *from,
                 const struct call_frame *to_frame, const struct operand *to)
{
    if (from->kind == OPERAND_VARIABLE && to->kind == OPERAND_VARIABLE)
        return;
    struct slots *slots = &l->ssa->slots;
    struct lowering source = *l, target = *l;
    source.frame = from_frame;
    target.frame = to_frame;
    target.guard = TRUE_VALUE;

    value_id value = scalar_size(from) ? read_slot(l, (struct slot){object_of(slots, from_frame, from->variable), 0},
                                                   scalar_size(from))
                                       : read_scalar(&source, from);
    if (scalar_size(to))
        write_slot(&target, (struct slot){object_of(slots, to_frame, to->variable), 0}, scalar_size(to), value);
    else
        write_scalar(&target, to, value, false);
}

static void lower_call(struct lowering *l, const struct call *call)
{
    const struct call_frame *callee = l->ssa->kernel->blocks[l->block].callee;
    if (!call)
        add_op(l, EFFECT_UNKNOWN, (struct operand_span){0}, 0, (struct operand_span){0});
    else if (callee)
        for (uint32_t i = 0; i < call->argument_count; i++)
            pass(l, l->frame, &call->arguments[i], callee, &callee->function->parameters.items[i]);
    else if (call_effect(call) != EFFECT_TRAP)
        add_op(l, call_effect(call), (struct operand_span){call->arguments, call->argument_count}, 0,
               (struct operand_span){call->results, call->result_count});
}

static void lower_return(struct lowering *l)
{
    const struct call *call = insn_call(l->frame->call->insn);
    for (uint32_t i = 0; i < call->result_count; i++)
        pass(l, l->frame, &l->frame->function->results.items[i], l->frame->parent, &call->results[i]);
}

/* A guard that fails selects the last successor, which is the next block. */
static value_id make_selector(struct lowering *l)
{
    const struct insn *insn = l->site->insn;
    if (insn->mnemonic->opcode != OP_BRX || !insn->operand_count)
        return make_not(l->values, l->guard);
    value_id index = make_resize(l->values, read_scalar(l, &insn->operands[0]), 32, false);
    return make_select(l->values, l->guard, index, value_constant(l->values, 32, UINT32_MAX));
}

static void lower_site(struct lowering *l, struct slot slot)
{
    const struct insn *insn = l->site->insn;
    l->ssa->kernel->uses[insn->mnemonic->opcode] = true;
    l->guard = TRUE_VALUE;
    if (insn->guard != NO_GUARD) {
        l->guard = make_resize(l->values, read_register(l, insn->guard), 1, false);
        l->guard = insn->guard_negated ? make_not(l->values, l->guard) : l->guard;
    }

    enum effect effect = mnemonic_info(insn->mnemonic)->effect;
    switch (effect) {
    case EFFECT_PURE:
        if (!insn_writes_first(insn) || operand_elements(&insn->operands[0]).count > MAX_COMPUTATION_VALUES)
            lower_op(l, EFFECT_OPAQUE);
        else
            lower_computation(l);
        break;
    case EFFECT_CALL: lower_call(l, insn_call(insn)); break;
    case EFFECT_BRANCH:
    case EFFECT_RETURN:
    case EFFECT_EXIT:
    case EFFECT_TRAP: break;
    default:
        if (slot.object != NO_OBJECT)
            lower_slot_access(l, slot);
        else
            lower_op(l, effect);
    }
}

void lower_block(struct ssa *ssa, block_id block, struct watch *watch)
{
    struct kernel *kernel = ssa->kernel;
    struct block *lowered = &kernel->blocks[block];
    struct lowering l = {.ssa = ssa, .values = ssa->values, .block = block, .frame = lowered->frame};
    lowered->ops.first = kernel->ops.count;

    for (uint32_t site = lowered->sites.first; site < lowered->sites.first + lowered->sites.count; site++) {
        l.site = &kernel->sites.items[site];
        l.values->site = site;
        lower_site(&l, ssa->slots.of_site[site]);
        if (watch && watch->insn == l.site->insn)
            watch->value = read_register(&l, watch->reg);
    }
    if (l.site && kernel->cfg.successors[block].count > 1)
        lowered->selector = make_selector(&l);
    if (lowered->returns && l.frame->call)
        lower_return(&l);
    lowered->ops.count = kernel->ops.count - lowered->ops.first;
}
