#include "analysis/engine/machine/choices.h"
#include "analysis/engine/machine/cells.h"

enum { MAX_CHOICE_DEPTH = 16 };

/* Whether data chose the way to a join, as it may choose the operand of a select. */
static origin_set origin_of_choice(const struct machine *m, block_id from, block_id join)
{
    const uint32_t *parents = m->kernel->dominators.tree.parent;
    const struct loop *loop = block_loop(m->kernel, join);
    origin_set origin = 0;
    if (loop && loop->header == join)
        return 0;
    for (unsigned depth = 0; depth < MAX_CHOICE_DEPTH && from != parents[join]; depth++, from = parents[from])
        origin |= m->outcome.branch_origins[from];
    return (origin | m->outcome.branch_origins[parents[join]]) & FROM_DATA;
}

/* What a search through data has counted up to is itself data. Threads that left earlier have not yet gone on. */
static void origin_loop(struct machine *m, const struct loop *loop)
{
    const struct program *program = m->program;
    struct range phis = m->kernel->blocks[loop->header].phis;
    for (value_id phi = phis.first; phi < phis.first + phis.count; phi++)
        cell_of(m, phi)->origin |= program->cell_of[phi] ? FROM_DATA : 0;
    for (uint32_t i = program->first_step[loop->header]; i < program->first_step[loop->last + 1]; i++) {
        const struct step *step = &program->steps.items[i];
        if (step->kind == STEP_COMPUTE)
            m->cells[step->result].origin |= FROM_DATA;
    }
    spend(m, (program->first_step[loop->last + 1] - program->first_step[loop->header]) / 8);
}

void pass_on_choice(struct machine *m, block_id block, const struct path *path, const struct threads *threads)
{
    origin_set origin = path->move_count ? origin_of_choice(m, block, path->target) : 0;
    for (uint32_t i = 0; i < path->move_count; i++)
        m->cells[path->moves[i].to].origin |= origin;
    const struct loop *loop = block_loop(m->kernel, block);
    if (loop && !loop_contains(loop, path->target) && m->outcome.branch_origins[block] & FROM_DATA &&
        !traits_of(m->subject, loop)->polls && threads_within(&m->running, threads))
        origin_loop(m, loop);
}
