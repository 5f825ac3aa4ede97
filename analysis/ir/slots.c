#include "analysis/ir/slots.h"

#include "analysis/ir/operands.h"
#include "analysis/ir/stack_pointers.h"

#include <stdlib.h>

static uint32_t *object_number(struct slots *slots, const struct call_frame *frame, const struct variable *variable)
{
    const struct function *function = frame->function;
    bool on_stack =
        variable->space == SPACE_PARAM ||
        (variable->space == SPACE_LOCAL && function->offset <= variable->offset && variable->offset < function->end);
    return map_slot(slots->kernel->arena, &slots->objects, pair_key(on_stack ? frame->id : 0, variable->id));
}

uint32_t object_of(struct slots *slots, const struct call_frame *frame, const struct variable *variable)
{
    struct kernel *kernel = slots->kernel;
    uint32_t *number = object_number(slots, frame, variable);
    if (!*number) {
        vec_push(kernel->arena, &kernel->objects, (struct object){variable, NO_NODE});
        *number = kernel->objects.count;
    }
    return *number - 1;
}

static void cut(struct slots *slots, uint32_t object, uint32_t offset)
{
    vec_push(slots->kernel->arena, &slots->cuts, (struct slot){object, offset});
}

static void cut_scalar(struct slots *slots, const struct call_frame *frame, const struct operand *operand)
{
    if (!scalar_size(operand))
        return;
    uint32_t object = object_of(slots, frame, operand->variable);
    cut(slots, object, 0);
    cut(slots, object, scalar_size(operand));
}

static void bind(struct slots *slots, const struct call_frame *frame, const struct operand *formal,
                 const struct operand *actual)
{
    if (formal->kind == OPERAND_VARIABLE && actual->kind == OPERAND_VARIABLE) {
        uint32_t object = object_of(slots, frame->parent, actual->variable);
        *object_number(slots, frame, formal->variable) = object + 1;
    } else {
        cut_scalar(slots, frame, formal);
        cut_scalar(slots, frame->parent, actual);
    }
}

static void bind_parameters(struct slots *slots, const struct call_frame *frame)
{
    const struct function *function = frame->function;
    const struct call *call = frame->call ? insn_call(frame->call->insn) : NULL;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const struct operand *formal = &function->parameters.items[i];
        if (call) {
            bind(slots, frame, formal, &call->arguments[i]);
        } else if (formal->kind == OPERAND_VARIABLE) {
            uint32_t object = object_of(slots, frame, formal->variable);
            slots->kernel->objects.items[object].param_index = i;
        }
    }
    for (uint32_t i = 0; call && i < call->result_count; i++)
        bind(slots, frame, &function->results.items[i], &call->results[i]);
}

static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = left, *b = right;
    uint64_t a_key = pair_key(a->object, a->offset), b_key = pair_key(b->object, b->offset);
    return (a_key > b_key) - (a_key < b_key);
}

static void sort_cuts(struct slots *slots)
{
    if (!slots->cuts.count)
        return;
    struct slot *cuts = slots->cuts.items;
    qsort(cuts, slots->cuts.count, sizeof *cuts, compare_slots);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < slots->cuts.count; i++)
        if (compare_slots(&cuts[i], &cuts[kept - 1]))
            cuts[kept++] = cuts[i];
    slots->cuts.count = kept;
}

struct slots promote_slots(struct kernel *kernel)
{
    struct slots slots = {.kernel = kernel};
    vec_each (frame, &kernel->frames)
        bind_parameters(&slots, *frame);
    slots.of_site = resolve_stack_accesses(&slots);

    for (uint32_t site = 0; site < kernel->sites.count; site++) {
        struct slot slot = slots.of_site[site];
        if (slot.object == NO_OBJECT)
            continue;
        const struct mnemonic *mnemonic = kernel->sites.items[site].insn->mnemonic;
        for (uint32_t i = 0; i <= mnemonic->vector; i++)
            cut(&slots, slot.object, slot.offset + i * element_size(mnemonic));
    }
    sort_cuts(&slots);
    return slots;
}

uint32_t piece_at(const struct slots *slots, struct slot slot)
{
    const struct slot *found = bsearch(&slot, slots->cuts.items, slots->cuts.count, sizeof slot, compare_slots);
    return (uint32_t)(found - slots->cuts.items);
}
