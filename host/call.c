#include "host/call.h"

#include "host/symbolic/pointers.h"
#include "host/symbolic/step.h"

enum { MAX_STACK_WORDS = 64, FORGOTTEN_LEVELS = 3, MAX_ARGUMENT_CODE = 200 };

static const enum x86_register argument_registers[ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};

static expr_id stack_word(const struct host_call *call, unsigned word)
{
    return expr_offset(&call->reader->world.exprs, call->state->registers[RSP],
                       8 * (int64_t)(word - ARGUMENT_REGISTERS));
}

expr_id call_argument(const struct host_call *call, unsigned word, unsigned bytes)
{
    struct world *world = &call->reader->world;
    return word < ARGUMENT_REGISTERS ? step_register(world, call->state, argument_registers[word], bytes)
                                     : memory_load(world, call->state, stack_word(call, word), bytes);
}

/* Before a function's first call, a register may still hold one of that function's own arguments. */
static bool is_set_for_call(const struct host_call *call, enum x86_register reg)
{
    const struct reader *reader = call->reader;
    const struct x86_instruction *first =
        &reader->assembly.code.items[reader_label(reader, reader->functions[reader->depth - 1])->first];
    const struct x86_instruction *at = reader->calls[reader->depth];
    if (!call->state->registers[reg])
        return false;
    for (unsigned distance = 0; at-- > first; distance++) {
        const struct x86_operand *last = &at->operands[at->operand_count ? at->operand_count - 1 : 0];
        if (at->operation == X86_CALL || distance == MAX_ARGUMENT_CODE ||
            (last->kind == X86_REGISTER && last->base == reg))
            return true;
    }
    return false;
}

/* Arguments on the stack lie below all the caller's variables. */
expr_id call_argument_if_set(const struct host_call *call, unsigned word)
{
    struct world *world = &call->reader->world;
    for (unsigned earlier = 0; word < ARGUMENT_REGISTERS && earlier <= word; earlier++)
        if (!is_set_for_call(call, argument_registers[earlier]))
            return 0;
    if (word < ARGUMENT_REGISTERS)
        return call->state->registers[argument_registers[word]];
    struct pointer pointer = pointer_split(world, stack_word(call, word));
    region_id frame = pointer_region(world, pointer.base);
    const struct routine *routine = world->regions.items[frame].routine;
    uint64_t offset;
    if (!routine || !expr_is_constant(&world->exprs, pointer.offset, &offset) || (int64_t)offset <= -FAR_OFFSET ||
        (int64_t)offset >= routine_variable_end(routine, -FAR_OFFSET))
        return 0;
    return cells_piece(world, state_cells(world, call->state, frame), (int64_t)offset, (int64_t)offset + 8).value;
}

/* NOLINTNEXTLINE(misc-no-recursion): FORGOTTEN_LEVELS bounds it */
static void forget_behind(const struct host_call *call, expr_id address, unsigned levels)
{
    struct reader *reader = call->reader;
    struct world *world = &reader->world;
    if (!expr_at(&world->exprs, address).has_address || !levels)
        return;
    reader->callees[label_at(reader, address)].has_escaped = true;
    if (world->regions.items[pointer_region(world, address)].is_constant)
        return;
    cell_list cells = memory_cells(world, call->state, address, FAR_OFFSET);
    memory_forget(world, call->state, address, FAR_OFFSET);
    vec_each (cell, &cells)
        if (cell->end - cell->start == 8)
            forget_behind(call, cell->value, levels - 1);
}

void forget_arguments(const struct host_call *call, bool deeply)
{
    for (unsigned word = 0; word < MAX_STACK_WORDS; word++) {
        expr_id argument = call_argument_if_set(call, word);
        if (!argument && word >= ARGUMENT_REGISTERS)
            break;
        forget_behind(call, argument, deeply ? FORGOTTEN_LEVELS : 1);
    }
}

struct host_place instruction_place(const struct reader *reader, const struct x86_instruction *instruction)
{
    return (struct host_place){reader->assembly.files.items[instruction->file], instruction->line, instruction->column};
}

struct host_place call_place(const struct host_call *call)
{
    const struct reader *reader = call->reader;
    uint32_t depth = reader->depth;
    while (depth > 1 && reader->is_library_file[reader->calls[depth]->file])
        depth--;
    return instruction_place(reader, reader->calls[depth]);
}
