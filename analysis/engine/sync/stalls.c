#include "analysis/engine/sync/stalls.h"

#include "analysis/engine/sync/barriers.h"
#include "analysis/engine/sync/tensor_copies.h"

enum { MOST_ROWS = 8 };

static const struct mbarrier *awaited_by(const struct machine *m, uint32_t thread)
{
    bool is_testing =
        threads_has(&m->spinning, thread) && m->waiting_at[thread] && m->waiting_at[thread]->effect == EFFECT_MBARRIER;
    return is_testing ? m->mbarriers->awaited[thread] : NULL;
}

static struct waiters row_for(const struct machine *m, uint32_t thread)
{
    struct waiters row = {m->waiting_at[thread], thread, 1};
    const struct mbarrier *barrier = awaited_by(m, thread);
    if (!barrier) {
        count_at_barrier(m, &row);
        return row;
    }
    row.arrived = barrier->expected - barrier->pending;
    row.expected = barrier->expected;
    row.root = barrier->root;
    row.offset = barrier->offset;
    row.missing_bytes = barrier->bytes_origin ? 0 : barrier->bytes - bytes_in_flight(m, barrier);
    row.phase = barrier->phase;
    return row;
}

const struct stall *describe_stall(const struct machine *m)
{
    struct stall *stall = arena_new(m->kernel->arena, struct stall);
    threads_each (thread, &m->parked) {
        if (!m->waiting_at[thread] || (threads_has(&m->spinning, thread) && !awaited_by(m, thread)))
            continue;
        bool is_listed = false;
        vec_each (row, &stall->rows) {
            is_listed |= row->op == m->waiting_at[thread];
            row->count += row->op == m->waiting_at[thread];
        }
        if (!is_listed && stall->rows.count < MOST_ROWS)
            vec_push(m->kernel->arena, &stall->rows, row_for(m, thread));
    }
    return stall;
}

/* A phase that has begun and cannot end is the cause. One that nobody has touched may only be waiting for that. */
static unsigned suspicion(const struct mbarrier *barrier)
{
    if (!barrier)
        return 0;
    return !barrier->pending ? 3 : barrier->pending != barrier->expected || barrier->bytes ? 2 : 1;
}

static bool has_got_past(const struct machine *m, uint32_t thread, const struct loop *loop)
{
    if (threads_has(&m->live, thread))
        return m->waiting_at[thread] && m->waiting_at[thread]->block > loop->last;
    struct threads its_cta = threads_of_cta(m, &m->live, cta_of_thread(m, thread));
    return !threads_any(&its_cta);
}

/* The outermost loop that a thread waits in, though its like in another block is done with it. */
static const struct loop *find_uneven_loop(const struct machine *m)
{
    threads_each (thread, &m->spinning) {
        const struct loop *loop = awaited_by(m, thread) ? block_loop(m->kernel, m->waiting_at[thread]->block) : NULL;
        while (loop && loop->parent)
            loop = loop->parent;
        for (uint32_t cta = 0; loop && !traits_of(m->subject, loop)->polls && cta < m->ctas; cta++)
            if (has_got_past(m, cta * threads_per_cta(m) + m->index_in_cta[thread], loop))
                return loop;
    }
    return NULL;
}

bool blame_mbarrier_stall(struct machine *m)
{
    struct use use = {0};
    if (!m->mbarriers)
        return false;
    threads_each (thread, &m->spinning)
        if (suspicion(awaited_by(m, thread)) > suspicion(use.barrier))
            use = (struct use){op_access(m->facts, m->waiting_at[thread]), m->mbarriers->awaited[thread], thread};
    if (!use.barrier)
        return false;
    if (blame_barrier_for_spinners(m))
        return true;

    const struct mbarrier *barrier = use.barrier;
    bool lacks_bytes = !barrier->pending;
    enum fault_kind kind = lacks_bytes               ? FAULT_BYTES_MISSING
                           : suspicion(barrier) == 1 ? FAULT_PHASE_NEVER_COMES
                                                     : FAULT_ARRIVALS_MISSING;
    struct fault *fault = blame_use(m, &use, kind, lacks_bytes ? barrier->last_expectation : barrier->init);
    if (fault) {
        fault->count.expected = lacks_bytes ? barrier->bytes_expected : barrier->expected;
        fault->count.found =
            fault->count.expected - (lacks_bytes ? barrier->bytes - bytes_in_flight(m, barrier) : barrier->pending);
        fault->count.phase = barrier->phase;
        fault->count.partner_has_left = !threads_within(&m->existing, &m->live) && barrier->phase > 0;
        fault->count.uneven_loop = find_uneven_loop(m);
        fault->stall = describe_stall(m);
    }
    return true;
}
