#include "host/x86/routine.h"

#include <stdlib.h>
#include <string.h>

enum { SAVED_FRAME_POINTER = 8, WIDEST_MOVE = 16 };

/* Counted from the function's start. NO_NODE if it is no jump, or leaves the function. */
static uint32_t jump_target(const struct assembly *assembly, const struct host_label *function, uint32_t at)
{
    const struct x86_instruction *jump = &assembly->code.items[at];
    const struct host_label *target = &assembly->labels.items[jump->operands[0].label];
    bool is_inside = (jump->operation == X86_JUMP || jump->operation == X86_JUMP_IF) &&
                     jump->operands[0].kind == X86_IMMEDIATE && target->kind == LABEL_CODE &&
                     target->first >= function->first && target->first < function->end;
    return is_inside ? target->first - function->first : NO_NODE;
}

static bool falls_through(enum x86_operation operation)
{
    return operation != X86_JUMP && operation != X86_RETURN && operation != X86_TRAP;
}

static void find_blocks(struct arena *arena, const struct assembly *assembly, const struct host_label *function,
                        struct routine *routine)
{
    uint32_t length = function->end - function->first;
    bool *leads = arena_array(arena, bool, length + 1);
    for (uint32_t i = 0; i < length; i++) {
        enum x86_operation operation = assembly->code.items[function->first + i].operation;
        uint32_t target = jump_target(assembly, function, function->first + i);
        leads[target == NO_NODE ? 0 : target] = true;
        leads[i + 1] |= operation == X86_JUMP_IF || !falls_through(operation);
    }
    /* The first block is empty, so that no loop starts at the entry. */
    VEC(struct routine_block) blocks = {0};
    vec_push(arena, &blocks, (struct routine_block){function->first, function->first, length ? 1 : NO_NODE, NO_NODE});
    uint32_t *block_at = arena_array(arena, uint32_t, length + 1);
    for (uint32_t i = 0; i < length; i++) {
        if (leads[i] || !i)
            vec_push(arena, &blocks, (struct routine_block){function->first + i});
        block_at[i] = blocks.count - 1;
        vec_last(&blocks)->end = function->first + i + 1;
    }
    VEC(struct edge) edges = {0};
    for (uint32_t i = 0; i < blocks.count; i++) {
        struct routine_block *block = &blocks.items[i];
        if (i) {
            uint32_t target = jump_target(assembly, function, block->end - 1);
            bool goes_on = i + 1 < blocks.count && falls_through(assembly->code.items[block->end - 1].operation);
            block->next = goes_on ? i + 1 : NO_NODE;
            block->target = target == NO_NODE ? NO_NODE : block_at[target];
        }
        if (block->target != NO_NODE)
            vec_push(arena, &edges, (struct edge){i, block->target});
        if (block->next != NO_NODE)
            vec_push(arena, &edges, (struct edge){i, block->next});
    }
    struct graph graph = graph_from_edges(arena, blocks.count, edges.items, edges.count);
    routine->loops = loops_find(arena, &graph, 0);
    struct routine_block *laid = arena_array(arena, struct routine_block, routine->loops.layout.count);
    for (uint32_t i = 0; i < routine->loops.layout.count; i++) {
        laid[i] = blocks.items[routine->loops.layout.items[i]];
        laid[i].next = laid[i].next == NO_NODE ? NO_NODE : routine->loops.position[laid[i].next];
        laid[i].target = laid[i].target == NO_NODE ? NO_NODE : routine->loops.position[laid[i].target];
    }
    routine->blocks = laid;
}

struct frame_use {
    int64_t offset;
    const char *variable; /* NULL where its address is taken */
};

static int by_offset(const void *left, const void *right)
{
    const struct frame_use *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset) : !b->variable - !a->variable;
}

/* A struct is moved in pieces, each under the name of the whole, and only the lowest of those is its start. */
static bool starts_variable(const struct frame_use *use, const struct frame_use *below)
{
    if (!use->variable)
        return true;
    size_t length = strlen(use->variable);
    bool continues = below && below->variable && use->offset - below->offset <= WIDEST_MOVE &&
                     strcspn(below->variable, ".") == length && strncmp(below->variable, use->variable, length) == 0;
    return !strchr(use->variable, '.') && !continues;
}

static void find_variables(struct arena *arena, const struct assembly *assembly, const struct host_label *function,
                           struct routine *routine)
{
    VEC(struct frame_use) uses = {0};
    for (uint32_t at = function->first; at < function->end; at++) {
        const struct x86_instruction *instruction = &assembly->code.items[at];
        const struct x86_operand *slot = &instruction->operands[instruction->operands[1].kind == X86_MEMORY];
        bool is_local = slot->kind == X86_MEMORY && slot->base == RBP && slot->number < 0 && slot->number > INT32_MIN;
        if (is_local && (instruction->variable || instruction->operation == X86_LEA))
            vec_push(arena, &uses, (struct frame_use){slot->number - SAVED_FRAME_POINTER, instruction->variable});
    }
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, by_offset);
    for (uint32_t i = 0; i < uses.count; i++) {
        const struct frame_use *use = &uses.items[i], *below = i ? use - 1 : NULL;
        if ((!below || below->offset != use->offset) && starts_variable(use, below))
            vec_push(arena, &routine->variable_starts, use->offset);
    }
}

const struct routine *routine_build(struct arena *arena, const struct assembly *assembly, label_id function)
{
    struct routine *routine = arena_new(arena, struct routine);
    find_blocks(arena, assembly, &assembly->labels.items[function], routine);
    find_variables(arena, assembly, &assembly->labels.items[function], routine);
    return routine;
}

int64_t routine_variable_end(const struct routine *routine, int64_t offset)
{
    uint32_t low = 0, high = routine->variable_starts.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (routine->variable_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < routine->variable_starts.count ? routine->variable_starts.items[low] : -SAVED_FRAME_POINTER;
}
