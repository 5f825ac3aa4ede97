#include "analysis/engine/sync/late_waits.h"

#include "analysis/engine/machine/record.h"

/* A late waiter may leave its loop by another test. */
static bool shares_its_loop(const struct machine *m, const struct op *op)
{
    const struct kernel *kernel = m->kernel;
    const struct loop *loop = block_loop(kernel, op->block);
    const struct op *other = op;
    while (loop && other > kernel->ops.items && loop_contains(loop, other[-1].block))
        other--;
    for (; loop && other < kernel->ops.items + kernel->ops.count && loop_contains(loop, other->block); other++)
        if (other != op && m->subject->agenda.waits.polls[op_id(kernel, other)])
            return true;
    return false;
}

/* The warps that run one wait often leave it to one of them to signal, so any of their lanes may speak for all. */
void note_passed_wait(struct machine *m, const struct use *use, const struct threads *passed)
{
    const struct op *op = use->access->op;
    struct passed_wait *wait = &use->barrier->last_wait;
    if (!mnemonic_has(op->mnemonic, MOD_PARITY) || !m->subject->agenda.waits.polls[op_id(m->kernel, op)] ||
        m->mbarriers->has_unseen_order || shares_its_loop(m, op))
        return;
    if (wait->access != use->access || wait->phase != use->barrier->phase)
        *wait = (struct passed_wait){use->access, use->barrier->phase, m->now, threads_first(passed),
                                     .threads = {m->warps}};
    for (uint32_t w = 0; w < m->warps; w++)
        wait->threads.warp[w] |= passed->warp[w] ? m->existing.warp[w] : 0;
}

void note_signal(struct machine *m, const struct use *use)
{
    struct passed_wait *wait = &use->barrier->last_wait;
    if (!wait->access || wait->phase != use->barrier->phase)
        return;
    threads_each (waiter, &wait->threads) {
        if (is_known_in_shared(m, use->thread, waiter, wait->time)) {
            wait->access = NULL;
            return;
        }
    }
}

void note_blind_signal(struct machine *m, uint32_t thread)
{
    if (!m->mbarriers)
        return;
    vec_each (barrier, &m->mbarriers->items) {
        struct passed_wait *wait = &(*barrier)->last_wait;
        if (wait->access && wait->phase == (*barrier)->phase &&
            (threads_has(&wait->threads, thread) || is_known(m, thread, wait->first, wait->time)))
            wait->access = NULL;
    }
}

void check_late_wait(struct machine *m, const struct mbarrier *barrier)
{
    const struct passed_wait *wait = &barrier->last_wait;
    if (!wait->access || wait->phase + 1 != barrier->phase)
        return;
    struct fault *fault =
        record_fault(m, FAULT_WAIT_OVERTAKEN, wait->access->op, wait->first, barrier->last_arrival, NO_THREAD);
    if (fault) {
        fault->root = barrier->root;
        fault->offset = barrier->offset;
        fault->origin = barrier->origin;
        fault->count.phase = wait->phase;
        fault->count.last_arrival = barrier->last_arrival;
    }
}

void check_late_waits(struct machine *m)
{
    if (m->mbarriers)
        vec_each (barrier, &m->mbarriers->items)
            check_late_wait(m, *barrier);
}
