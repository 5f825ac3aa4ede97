#include "analysis/engine/machine/branch.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/choices.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/machine/steering.h"
#include "analysis/engine/machine/trips.h"

/* Leaves in `threads` those that choose the path. Threads that chose an earlier one are gone already. */
static void keep_choosing(const struct machine *m, block_id block, uint32_t index, struct threads *threads)
{
    const struct cell *selector = cell_of(m, m->kernel->blocks[block].selector);
    if (index + 1 == m->kernel->cfg.successors[block].count)
        return;
    if (index == 0) {
        keep_outcome(selector, false, threads);
        return;
    }
    keep_equal(selector, index, threads);
}

static void pass_failed_assertion(struct machine *m, block_id block, const struct threads *threads)
{
    struct fault *fault = record_fault(m, FAULT_ASSERTION, NULL, threads_first(threads), NULL, NO_THREAD);
    if (fault)
        fault->origin = m->outcome.branch_origins[block];
    note_steering(m, m->kernel->blocks[block].selector, threads);
}

/* Returns the step at which the threads go on. */
static uint32_t follow(struct machine *m, block_id block, uint32_t index, const struct threads *threads)
{
    const struct path *path = &m->program->paths[block][index];
    m->outcome.coverage.paths[block] |= path_bit(index);
    if (path->traps)
        pass_failed_assertion(m, block, threads);
    for (uint32_t i = 0; i < path->move_count; i++)
        cell_move(m, &path->moves[i], threads);
    pass_on_choice(m, block, path, threads);
    cross_loops(m, block, path->target, threads);
    return m->program->first_step[path->target];
}

static void check_uniform(struct machine *m, block_id block, const struct threads *all, const struct threads *some)
{
    for (uint32_t w = 0; w < m->warps; w++) {
        uint32_t others = all->warp[w] & ~some->warp[w];
        if (!some->warp[w] || !others)
            continue;
        struct fault *fault = record_fault(m, FAULT_BRANCH_NOT_UNIFORM, NULL, lowest_thread(w, some->warp[w]), NULL,
                                           lowest_thread(w, others));
        if (fault) {
            fault->divergence.branch = block;
            fault->origin = cell_of(m, m->kernel->blocks[block].selector)->origin;
        }
        return;
    }
}

static bool split(struct machine *m, block_id block)
{
    struct threads rest, chosen;
    threads_copy(&rest, &m->running);
    uint32_t steered = m->trial->wanted_paths ? steered_path(m, block, &chosen) : NO_NODE;
    if (steered != NO_NODE) {
        threads_remove(&rest, &chosen);
        place(m, follow(m, block, steered, &chosen), &chosen);
    }
    for (uint32_t index = 0; threads_any(&rest); index++) {
        threads_copy(&chosen, &rest);
        keep_choosing(m, block, index, &chosen);
        spend(m, m->warps);
        if (!threads_any(&chosen))
            continue;
        if (threads_within(&m->running, &chosen)) {
            m->step = follow(m, block, index, &chosen);
            return true;
        }
        record_parting(m, block, &m->running, &chosen);
        if (m->subject->agenda.promises_uniform[block])
            check_uniform(m, block, &m->running, &chosen);
        threads_remove(&rest, &chosen);
        place(m, follow(m, block, index, &chosen), &chosen);
    }
    return false;
}

bool take_branch(struct machine *m, block_id block)
{
    spend(m, 2);
    m->outcome.coverage.blocks[block] = true;
    uint32_t index = 0;
    if (m->program->slice.branches[block]) {
        const struct cell *selector = cell_of(m, m->kernel->blocks[block].selector);
        uint32_t last = m->kernel->cfg.successors[block].count - 1;
        m->outcome.branch_origins[block] |= selector->origin;
        m->branch_origin |= selector->origin;
        note_test(m, m->kernel->blocks[block].selector);
        record_use(m, selector, &m->running, block_branch(m->kernel, block));
        index = forced_exit(m, block);
        if (index == NO_NODE && (cell_varies(selector) || m->trial->wanted_paths))
            return split(m, block);
        if (index == NO_NODE)
            index = selector->numbers.same < last ? (uint32_t)selector->numbers.same : last;
    }
    m->step = follow(m, block, index, &m->running);
    return true;
}
