#include "analysis/engine/plan/lifetimes.h"

#include <stdlib.h>

#define FOR_GOOD UINT32_MAX

static void need_until(uint32_t *ends, cell_id cell, uint32_t step)
{
    ends[cell] = step > ends[cell] ? step : ends[cell];
}

/* A thread in a loop may come back to any of its steps. */
static uint32_t end_of_reach(const struct kernel *kernel, const struct program *program, block_id block)
{
    const struct loop *loop = block_loop(kernel, block);
    while (loop && loop->parent)
        loop = loop->parent;
    return program->first_step[(loop ? loop->last : block) + 1];
}

static void note_block(const struct kernel *kernel, const struct program *program, block_id block, uint32_t *ends)
{
    uint32_t end = end_of_reach(kernel, program, block);
    need_until(ends, program->cell_of[kernel->blocks[block].selector], end);
    for (uint32_t i = 0; i < path_count(kernel, program, block); i++) {
        const struct path *path = &program->paths[block][i];
        for (uint32_t k = 0; k < path->move_count; k++) {
            need_until(ends, path->moves[k].from, end);
            need_until(ends, path->moves[k].to, end);
        }
    }
    for (uint32_t i = program->first_step[block + 1]; i-- > program->first_step[block];) {
        const struct step *step = &program->steps.items[i];
        if (step->kind != STEP_COMPUTE && step->kind != STEP_TRACK)
            continue;
        need_until(ends, step->result, end);
        /* Forcing a branch looks into the parts of its predicate. */
        for (size_t k = 0; k < COUNT_OF(step->args); k++) {
            bool is_part = kernel_value(kernel, kernel_value(kernel, step->subject)->args[k])->bits == 1;
            need_until(ends, step->args[k], is_part ? ends[step->result] : end);
        }
    }
}

/* The machine may read an op's operands long after the op, as when a copy completes. */
static void keep_operands(const struct facts *facts, const struct program *program, uint32_t *ends)
{
    const struct kernel *kernel = facts->kernel;
    vec_each (op, &kernel->ops) {
        if (!program->slice.ops[op_id(kernel, op)])
            continue;
        int64_t offset;
        ends[program->cell_of[op->guard]] = FOR_GOOD;
        vec_each (input, &op->inputs)
            ends[program->cell_of[*input]] =
                ends[program->cell_of[value_split_offset(&kernel->values, *input, &offset)]] = FOR_GOOD;
        if (program->slice.questions.demands)
            ends[program->cell_of[program->slice.questions.demands[op_id(kernel, op)].predicate]] = FOR_GOOD;
    }
    vec_each (access, &facts->accesses)
        ends[program->cell_of[access->root]] = FOR_GOOD;
}

static int by_step(const void *left, const void *right)
{
    const struct expiry *a = left, *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

struct expiries find_expiries(const struct facts *facts, const struct program *program)
{
    /* With fewer cells there is too little to save. */
    enum { FEW_CELLS = 128 };
    const struct kernel *kernel = facts->kernel;
    if (program->cell_count < FEW_CELLS)
        return (struct expiries){0};
    uint32_t *ends = arena_array(kernel->arena, uint32_t, program->cell_count);
    keep_operands(facts, program, ends);
    for (block_id block = kernel->cfg.count; block-- > 0;)
        if (program->slice.blocks[block])
            note_block(kernel, program, block, ends);
    struct expiries expiries = {arena_array(kernel->arena, struct expiry, program->cell_count)};
    for (cell_id cell = 1; cell < program->cell_count; cell++)
        if (ends[cell] && ends[cell] != FOR_GOOD)
            expiries.items[expiries.count++] = (struct expiry){ends[cell], cell};
    qsort(expiries.items, expiries.count, sizeof *expiries.items, by_step);
    return expiries;
}
