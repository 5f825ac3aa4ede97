/*
 * A register or slot holds one constant, one stack address, or anything else. An address that goes anywhere it cannot
 * be followed pins the source variable that it points into, which then stays in memory.
 *
 * Compilers pack a function's variables into one array, and derive each variable's address by adding a constant to the
 * array's own. So those constants tell where the variables start, unless the array's own address escapes too.
 */
#include "analysis/ir/stack_pointers.h"

#include "analysis/ir/limits.h"
#include "analysis/ir/operands.h"

#include <string.h>

enum content_kind { UNSEEN, CONSTANT, OBJECT_START, INTO_VARIABLE, ANYTHING };

struct content {
    enum content_kind kind;
    uint32_t object, variable_start;
    int64_t number; /* the constant, or the offset in the object */
};

struct extent {
    uint32_t start;
    bool pinned;
};

struct layout {
    VEC(struct extent) extents;
    bool all_pinned;
};

struct tracker {
    struct slots *slots;
    struct kernel *kernel;
    struct content *registers; /* NULL if no stack address is ever taken */
    struct map slot_numbers;
    VEC(struct content) slot_contents;
    VEC(struct layout) layouts;
    const struct call_frame *frame;
    bool changed;
};

enum { MAX_OFFSET = 1 << 24, MAX_EXTENTS = 4096 };
static const struct content anything = {.kind = ANYTHING};

static bool is_address(struct content content)
{
    return content.kind == OBJECT_START || content.kind == INTO_VARIABLE;
}

static bool on_stack(const struct operand *operand)
{
    return operand->kind == OPERAND_VARIABLE &&
           (operand->variable->space == SPACE_PARAM || operand->variable->space == SPACE_LOCAL);
}

static struct layout *layout_of(struct tracker *tracker, uint32_t object)
{
    while (tracker->layouts.count <= object)
        vec_push(tracker->kernel->arena, &tracker->layouts, (struct layout){0});
    return &tracker->layouts.items[object];
}

/* The extent that holds `offset`, or NULL. */
static struct extent *extent_at(const struct layout *layout, int64_t offset)
{
    struct extent *best = NULL;
    vec_each (extent, &layout->extents)
        if (extent->start <= offset && (!best || extent->start > best->start))
            best = extent;
    return best;
}

static void pin(struct tracker *tracker, struct content content)
{
    /* Nothing writes to a kernel's parameters, so a load at a fixed offset is exact whatever else reads them. */
    if (!is_address(content) || tracker->kernel->objects.items[content.object].param_index != NO_NODE)
        return;
    struct layout *layout = layout_of(tracker, content.object);
    struct extent *extent = content.kind == INTO_VARIABLE ? extent_at(layout, content.variable_start) : NULL;
    bool *pinned = extent ? &extent->pinned : &layout->all_pinned;
    tracker->changed |= !*pinned;
    *pinned = true;
}

static bool is_pinned(struct tracker *tracker, struct content address)
{
    const struct layout *layout = layout_of(tracker, address.object);
    const struct extent *extent = extent_at(layout, address.number);
    return layout->all_pinned || (extent && extent->pinned);
}

static struct content advanced(struct content content, int64_t by)
{
    content.number = (int64_t)((uint64_t)content.number + (uint64_t)by);
    return content;
}

static struct content content_of(struct tracker *tracker, const struct operand *operand)
{
    if (operand->kind == OPERAND_CONSTANT)
        return (struct content){.kind = CONSTANT, .number = operand->value};
    if (operand->kind == OPERAND_REGISTER && tracker->registers)
        return advanced(tracker->registers[tracker->frame->first_register + operand->reg], operand->value);
    if (!on_stack(operand))
        return anything;
    uint32_t object = object_of(tracker->slots, tracker->frame, operand->variable);
    struct content address = {.kind = OBJECT_START, .object = object, .number = operand->value};
    if (!operand->indexed)
        return address;
    pin(tracker, address);
    return anything;
}

static void merge(struct tracker *tracker, struct content *into, struct content content)
{
    bool same = into->kind == content.kind && into->object == content.object && into->number == content.number;
    if (content.kind == UNSEEN || (same && is_address(content)) || (same && content.kind == CONSTANT))
        return;
    if (into->kind == UNSEEN) {
        *into = content;
        tracker->changed = true;
        return;
    }
    pin(tracker, *into);
    pin(tracker, content);
    tracker->changed |= into->kind != ANYTHING;
    *into = anything;
}

static void assign(struct tracker *tracker, const struct operand *operand, struct content content)
{
    struct operand_span elements = operand_elements(operand);
    vec_each (element, &elements)
        if (element->kind == OPERAND_REGISTER && tracker->registers)
            merge(tracker, &tracker->registers[tracker->frame->first_register + element->reg], content);
}

static struct content *slot_content(struct tracker *tracker, struct content address)
{
    struct arena *arena = tracker->kernel->arena;
    uint32_t *number = map_slot(arena, &tracker->slot_numbers, pair_key(address.object, (uint32_t)address.number));
    if (!*number) {
        vec_push(arena, &tracker->slot_contents, (struct content){.kind = UNSEEN});
        *number = tracker->slot_contents.count;
    }
    return &tracker->slot_contents.items[*number - 1];
}

static struct content sum(struct tracker *tracker, struct content a, struct content b)
{
    if (a.kind == UNSEEN || b.kind == UNSEEN)
        return (struct content){.kind = UNSEEN};
    struct content base = a.kind == CONSTANT ? b : a, step = a.kind == CONSTANT ? a : b;
    if (step.kind != CONSTANT || base.kind == ANYTHING) {
        pin(tracker, a);
        pin(tracker, b);
        return anything;
    }
    struct content result = advanced(base, step.number);
    if (base.kind == OBJECT_START && result.number >= 0 && result.number < MAX_OFFSET) {
        struct layout *layout = layout_of(tracker, base.object);
        const struct extent *extent = extent_at(layout, result.number);
        if ((!extent || extent->start != result.number) && layout->extents.count < MAX_EXTENTS)
            vec_push(tracker->kernel->arena, &layout->extents, (struct extent){(uint32_t)result.number, false});
        result.kind = INTO_VARIABLE;
        result.variable_start = (uint32_t)result.number;
    }
    return result;
}

static void track_other(struct tracker *tracker, const struct insn *insn)
{
    uint32_t first_read = insn_first_read(insn);
    bool only_inspects = insn->mnemonic->opcode == OP_SETP || insn->mnemonic->opcode == OP_ISSPACEP;
    for (uint32_t i = first_read; i < insn->operand_count && !only_inspects; i++) {
        struct operand_span elements = operand_elements(&insn->operands[i]);
        vec_each (element, &elements)
            pin(tracker, content_of(tracker, element));
    }
    if (first_read)
        assign(tracker, &insn->operands[0], anything);
}

/* Returns the slot if the access is promoted, as far as is known yet. */
static struct slot track_access(struct tracker *tracker, const struct insn *insn)
{
    const struct slot none = {NO_OBJECT, 0};
    bool loads = insn->mnemonic->opcode == OP_LD;
    struct content address = content_of(tracker, &insn->operands[loads ? 1 : 0]);
    struct operand_span data = operand_elements(&insn->operands[loads ? 0 : 1]);
    uint32_t size = element_size(insn->mnemonic);
    if (address.kind == UNSEEN)
        return none;
    if (!is_address(address) || address.number < 0 || address.number >= MAX_OFFSET || is_pinned(tracker, address) ||
        !size || size > 8 || data.count != insn->mnemonic->vector) {
        if (tracker->registers || is_address(address))
            track_other(tracker, insn);
        return none;
    }

    for (uint32_t i = 0; i < data.count && tracker->registers; i++) {
        struct content value = loads ? anything : content_of(tracker, &data.items[i]);
        struct content *held = slot_content(tracker, advanced(address, (int64_t)i * size));
        /* Constants are not followed through memory, where a narrower access could change them unseen. */
        if (loads)
            assign(tracker, &data.items[i], is_address(*held) ? *held : anything);
        else
            merge(tracker, held, is_address(value) || value.kind == UNSEEN ? value : anything);
        if (size < 4)
            pin(tracker, *held);
    }
    return (struct slot){address.object, (uint32_t)address.number};
}

/* Addresses are followed through `.param` arguments, which are shared with the callee, but not through registers. */
static void track_call(struct tracker *tracker, const struct block *block, const struct call *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const struct operand *argument = &call->arguments[i];
        const struct operand *formal = block->callee ? &block->callee->function->parameters.items[i] : NULL;
        if (!on_stack(argument))
            pin(tracker, content_of(tracker, argument));
        else if (!formal || !on_stack(formal))
            pin(tracker, *slot_content(tracker, content_of(tracker, argument)));
    }
    for (uint32_t i = 0; i < call->result_count; i++) {
        assign(tracker, &call->results[i], anything);
        if (!block->callee && on_stack(&call->results[i]))
            pin(tracker, content_of(tracker, &call->results[i]));
    }
    if (block->callee) {
        tracker->frame = block->callee;
        vec_each (formal, &block->callee->function->parameters)
            assign(tracker, formal, anything);
        tracker->frame = block->frame;
    }
}

static void track_computation(struct tracker *tracker, const struct insn *insn)
{
    const struct operand *operands = insn->operands;
    enum opcode opcode = insn->mnemonic->opcode;
    bool scalar =
        insn->operand_count >= 2 && operands[0].kind == OPERAND_REGISTER && operands[1].kind != OPERAND_VECTOR;
    bool keeps =
        opcode == OP_MOV || opcode == OP_CVTA ||
        (opcode == OP_CVT && insn->mnemonic->types[0].kind != TYPE_FLOAT && insn->mnemonic->types[0].bits >= 32);
    if (scalar && keeps)
        assign(tracker, &operands[0], content_of(tracker, &operands[1]));
    else if (scalar && opcode == OP_ADD && insn->operand_count == 3)
        assign(tracker, &operands[0],
               sum(tracker, content_of(tracker, &operands[1]), content_of(tracker, &operands[2])));
    else
        track_other(tracker, insn);
}

static void track_block(struct tracker *tracker, const struct block *block, struct slot *of_site)
{
    tracker->frame = block->frame;
    for (uint32_t site = block->sites.first; site < block->sites.first + block->sites.count; site++) {
        const struct insn *insn = tracker->kernel->sites.items[site].insn;
        enum opcode opcode = insn->mnemonic->opcode;
        if ((opcode == OP_LD || opcode == OP_ST) && insn->operand_count >= 2)
            of_site[site] = track_access(tracker, insn);
        else if (insn_call(insn))
            track_call(tracker, block, insn_call(insn));
        else if (tracker->registers)
            track_computation(tracker, insn);
    }
}

static bool takes_stack_address(const struct kernel *kernel)
{
    vec_each (site, &kernel->sites) {
        const struct insn *insn = site->insn;
        bool accesses = insn->mnemonic->opcode == OP_LD || insn->mnemonic->opcode == OP_ST;
        for (uint32_t i = 0; i < insn->operand_count; i++)
            if (on_stack(&insn->operands[i]) && !(accesses && insn->operands[i].in_brackets))
                return true;
    }
    return false;
}

struct slot *resolve_stack_accesses(struct slots *slots)
{
    struct kernel *kernel = slots->kernel;
    struct tracker tracker = {.slots = slots, .kernel = kernel, .changed = true};
    if (takes_stack_address(kernel))
        tracker.registers = arena_array(kernel->arena, struct content, kernel->register_count);

    size_t bytes = kernel->sites.count * sizeof(struct slot);
    struct slot *of_site = memset(arena_alloc(kernel->arena, bytes, 1), 0xff, bytes);
    for (unsigned pass = 0; tracker.changed; pass++) {
        if (pass == MAX_DATAFLOW_PASSES)
            return memset(of_site, 0xff, bytes);
        tracker.changed = false;
        for (block_id block = 0; block < kernel->cfg.count; block++)
            track_block(&tracker, &kernel->blocks[block], of_site);
    }
    return of_site;
}
