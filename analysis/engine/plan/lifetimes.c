#include "analysis/engine/plan/lifetimes.h"

#define FOR_GOOD UINT32_MAX

struct lifetimes {
    const struct kernel *kernel;
    const struct program *program;
    uint32_t *starts, *ends; /* by cell: one past the first step that sets it, and past the last that needs it */
};

static void set_at(struct lifetimes *l, cell_id cell, uint32_t step)
{
    l->starts[cell] = step < l->starts[cell] ? step + 1 : l->starts[cell];
}

static void need_until(struct lifetimes *l, cell_id cell, uint32_t end)
{
    l->ends[cell] = end > l->ends[cell] ? end : l->ends[cell];
}

/* What was set before a loop is needed in all of its trips. */
static void need_at(struct lifetimes *l, cell_id cell, block_id block, uint32_t step)
{
    const uint32_t *first_step = l->program->first_step;
    uint32_t end = step + 1;
    for (const struct loop *loop = block_loop(l->kernel, block); loop && first_step[loop->header] >= l->starts[cell];
         loop = loop->parent)
        end = first_step[loop->last + 1];
    need_until(l, cell, end);
}

static void note_op(struct lifetimes *l, const struct op *op, uint32_t step)
{
    const struct program *program = l->program;
    const struct condition *demands = program->slice.questions.demands;
    /* The machine may read other ops' operands long after the op, as when a copy completes. */
    bool is_over_at_once = op->effect == EFFECT_LOAD || op->effect == EFFECT_STORE || op->effect == EFFECT_ATOMIC;
    for (uint32_t i = 0; i <= op->inputs.count; i++) {
        int64_t offset;
        value_id input = i < op->inputs.count ? op->inputs.items[i] : op->guard;
        const cell_id cells[] = {program->cell_of[input],
                                 program->cell_of[value_split_offset(&l->kernel->values, input, &offset)]};
        for (size_t k = 0; k < COUNT_OF(cells); k++) {
            need_at(l, cells[k], op->block, step);
            need_until(l, cells[k], is_over_at_once ? 0 : FOR_GOOD);
        }
    }
    if (demands)
        need_until(l, program->cell_of[demands[op_id(l->kernel, op)].predicate], FOR_GOOD);
    for (value_id id = op->results.first; id < op->results.first + op->results.count; id++) {
        set_at(l, program->cell_of[id], step);
        need_until(l, program->cell_of[id], step + 2); /* threads that wait for a result do so at the next step */
    }
}

static void note_branch(struct lifetimes *l, block_id block, uint32_t step)
{
    need_at(l, l->program->cell_of[l->kernel->blocks[block].selector], block, step);
    for (uint32_t i = 0; i < path_count(l->kernel, l->program, block); i++) {
        const struct path *path = &l->program->paths[block][i];
        for (uint32_t k = 0; k < path->move_count; k++) {
            const struct move *move = &path->moves[k];
            set_at(l, move->to, step);
            need_at(l, move->from, block, step);
            need_at(l, move->to, block, step);
        }
    }
}

static void note_block(struct lifetimes *l, block_id block)
{
    for (uint32_t i = l->program->first_step[block]; i < l->program->first_step[block + 1]; i++) {
        const struct step *step = &l->program->steps.items[i];
        if (step->kind == STEP_OP) {
            note_op(l, &l->kernel->ops.items[step->subject], i);
        } else if (step->kind == STEP_BRANCH) {
            note_branch(l, block, i);
        } else {
            set_at(l, step->result, i);
            need_until(l, step->result, i + 1);
            for (size_t k = 0; k < COUNT_OF(step->args); k++)
                need_at(l, step->args[k], block, i);
        }
    }
}

/*
 * Each trip of a loop computes a value anew for whole warps, and so also for threads that have gone ahead with the old
 * one. Its operands must last as long as they need it. `wanted` is by cell, and follows those that are lent out.
 */
static void keep_operands_in_loop(struct lifetimes *l, const struct loop *loop, uint32_t *wanted)
{
    const struct program *program = l->program;
    uint32_t end = program->first_step[loop->last + 1];
    for (uint32_t i = end; i-- > program->first_step[loop->header];) {
        const struct step *step = &program->steps.items[i];
        if (step->kind != STEP_COMPUTE && step->kind != STEP_TRACK)
            continue;
        uint32_t until = step->is_fleeting ? wanted[step->result] : l->ends[step->result];
        until = until < end ? until : end;
        wanted[step->result] = 0;
        for (size_t k = 0; k < COUNT_OF(step->args); k++) {
            wanted[step->args[k]] = until > wanted[step->args[k]] ? until : wanted[step->args[k]];
            need_until(l, step->args[k], until);
        }
    }
}

/* Forcing a branch looks into the parts of its predicate. */
static void keep_parts_of_predicates(struct lifetimes *l)
{
    for (uint32_t i = l->program->steps.count; i-- > 0;) {
        const struct step *step = &l->program->steps.items[i];
        for (size_t k = 0; k < COUNT_OF(step->args) && step->formula.width == 1 && step->formula.lanes == BIT_LANES;
             k++)
            need_until(l, step->args[k], l->ends[step->result]);
    }
}

static struct expiries sort_by_end(const struct lifetimes *l)
{
    const struct program *program = l->program;
    struct expiries expiries = {arena_alloc(l->kernel->arena, program->cell_count, sizeof(cell_id)),
                                arena_array(l->kernel->arena, uint32_t, program->steps.count + 2)};
    for (cell_id cell = 1; cell < program->cell_count; cell++)
        if (l->ends[cell] && l->ends[cell] <= program->steps.count)
            expiries.count_at[l->ends[cell] + 1]++;
    for (uint32_t step = 1; step <= program->steps.count; step++)
        expiries.count_at[step] += expiries.count_at[step - 1];
    for (cell_id cell = 1; cell < program->cell_count; cell++)
        if (l->ends[cell] && l->ends[cell] <= program->steps.count)
            expiries.cells[expiries.count_at[l->ends[cell]]++] = cell;
    return expiries;
}

struct expiries find_expiries(const struct facts *facts, const struct program *program)
{
    const struct kernel *kernel = facts->kernel;
    struct lifetimes l = {kernel, program, no_nodes(kernel->arena, program->cell_count),
                          arena_array(kernel->arena, uint32_t, program->cell_count)};
    vec_each (leaf, &program->leaves)
        l.starts[program->cell_of[*leaf]] = 0;
    vec_each (access, &facts->accesses)
        l.ends[program->cell_of[access->root]] = FOR_GOOD;
    for (block_id block = 0; block < kernel->cfg.count; block++)
        note_block(&l, block);
    keep_parts_of_predicates(&l);
    uint32_t *wanted = arena_array(kernel->arena, uint32_t, kernel->loops.count ? program->cell_count : 0);
    vec_each (loop, &kernel->loops)
        if (!loop->parent)
            keep_operands_in_loop(&l, loop, wanted);
    return sort_by_end(&l);
}
