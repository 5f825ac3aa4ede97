#include "analysis/engine/execute.h"

#include "analysis/engine/machine/areas.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/outside.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/machine/steering.h"
#include "analysis/engine/sync/barriers.h"
#include "analysis/engine/sync/cluster.h"
#include "analysis/engine/sync/collectives.h"
#include "analysis/engine/sync/copies.h"
#include "analysis/engine/sync/mbarriers.h"
#include "analysis/engine/sync/responses.h"
#include "analysis/engine/sync/tensor_memory.h"

/* It may be a barrier, and may write anything. */
static void run_unknown(struct machine *m, const struct op *op)
{
    m->order->horizon = m->now;
    m->approximation |= SKIPPED_STORES | SKIPPED_ARRIVALS;
    /* Stores count as skipped in any case. Only a call that is given no address leaves what was written known. */
    bool may_get_address = op_opcode(op) != OP_CALL;
    vec_each (input, &op->inputs)
        may_get_address |= m->facts->provenance[*input].certainty == OBJECT_ADDRESS &&
                           m->facts->provenance[*input].space != SPACE_PARAM;
    if (may_get_address)
        make_murky(m, NULL);
}

/* A store is work that a thread goes on to, and a use of its data unless shared memory only passes that on. */
static void note_store(struct machine *m, const struct access *access, const struct threads *threads)
{
    if (!m->last_work)
        m->last_work = arena_array(m->arena, struct work, m->thread_count);
    struct work work = {access->op, m->now};
    spans_each (span, threads)
        for (struct work *each = &m->last_work[span.first], *end = each + span.count; each != end; each++)
            *each = work;
    if (!may_be_shared(access))
        vec_each (data, &access->data)
            record_use(m, cell_of(m, *data), threads, access->op->site);
}

static bool has_address(const struct machine *m, const struct access *access)
{
    return m->program->slice.addressed[op_id(m->kernel, access->op)];
}

/* A waiter may go on at the first of two stores to a flag, though only the second releases. So it is given the chance.
 */
static void let_waiters_see(struct machine *m, const struct access *store, const struct threads *threads)
{
    enum { ACCESSES_AHEAD = 8 };
    const struct access *end = m->facts->accesses.items + m->facts->accesses.count;
    for (const struct access *next = store + 1; next < end && next - store <= ACCESSES_AHEAD; next++) {
        if (next->address == store->address && next->kind == ACCESS_WRITE && order_releases(next->order)) {
            threads_add(&m->yielding, threads);
            park(m, threads, store->op);
            return;
        }
    }
}

static bool run_accesses(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct access_span accesses = accesses_of_op(&m->facts->accesses, op_id(m->kernel, op));
    if (accesses.count && accesses.items[accesses.count - 1].kind == ACCESS_MBARRIER)
        return run_signalling_copy(m, op, threads);
    bool known = true;
    vec_each (access, &accesses) {
        if (m->program->slice.purpose == TO_CONFIRM && access_writes(access) && access->space != SPACE_LOCAL)
            note_store(m, access, threads);
        if (has_address(m, access))
            known &= run_access(m, access, threads, NULL);
        if (m->responses && access->kind == ACCESS_READ && access->space == SPACE_SHARED &&
            access->queue == QUEUE_NONE && has_address(m, access))
            note_response_read(m, access, threads);
        if (access->kind == ACCESS_WRITE && access_is_strong(access) && !order_releases(access->order))
            let_waiters_see(m, access, threads);
    }
    if (!accesses.count || op->effect == EFFECT_ASYNC_MATRIX)
        guess_results(m, op, threads);
    return known;
}

/* Returns whether the op was checked. */
static bool dispatch(struct machine *m, const struct op *op, const struct threads *threads)
{
    switch (op->effect) {
    case EFFECT_BARRIER: run_barrier(m, op, threads); return true;
    case EFFECT_CLUSTER_BARRIER: run_cluster_barrier(m, op, threads); return true;
    case EFFECT_COLLECTIVE: run_collective(m, op, threads); return true;
    case EFFECT_MBARRIER: return run_mbarrier(m, op, threads);
    case EFFECT_FENCE:
        if (op_opcode(op) == OP_FENCE_MBARRIER_INIT)
            run_init_fence(m, threads);
        else
            run_fence(m, op, threads);
        return true;
    case EFFECT_ASYNC_GROUP: run_async_group(m, op, threads); return true;
    case EFFECT_UNKNOWN: run_unknown(m, op); break;
    default: break;
    }
    bool known = run_accesses(m, op, threads);
    if (op->effect == EFFECT_TENSOR_MEMORY || op_opcode(op) == OP_TCGEN05_MMA || op_opcode(op) == OP_TCGEN05_CP)
        run_tensor_op(m, op, threads);
    return known;
}

static void apply_guard(struct machine *m, const struct op *op, struct threads *threads)
{
    const struct cell *guard = cell_of(m, op->guard);
    spend(m, cell_varies(guard) ? m->warps : 0);
    keep_true(guard, threads);
    record_use(m, guard, &m->running, op->site);
    note_test(m, op->guard);
    bool *reached = &m->outcome.coverage.ops[op_id(m->kernel, op)];
    if (threads_any(threads) || *reached)
        return;
    if (!is_steerable(m->subject, op->guard)) {
        *reached = true;
    } else if (m->trial->wanted_paths && checks_of(m, op) & CHECKS && !m->trial->covered->ops[op_id(m->kernel, op)]) {
        threads_copy(threads, &m->running);
        keep_steerable(m, op->guard, true, threads);
        if (threads_any(threads))
            note_steering(m, op->guard, threads);
        *reached = !threads_any(threads);
    }
}

/* What a thread loads and never uses cannot do harm. */
static void apply_demand(const struct machine *m, const struct op *op, struct threads *threads)
{
    struct condition demand = m->program->slice.questions.demands[op_id(m->kernel, op)];
    if (demand.predicate)
        keep_outcome(cell_of(m, demand.predicate), demand.holds, threads);
}

void execute_op(struct machine *m, const struct op *op)
{
    struct threads threads;
    threads_copy(&threads, &m->running);
    spend(m, 2);
    if (op->guard != TRUE_VALUE)
        apply_guard(m, op, &threads);
    if (m->program->slice.questions.demands)
        apply_demand(m, op, &threads);
    if (!threads_any(&threads))
        return;
    m->now++;
    for (uint32_t w = m->warps_per_cta; w < m->warps; w++)
        m->outcome.run_by_later_cta[op_id(m->kernel, op)] |= threads.warp[w] != 0;

    m->outcome.coverage.ops[op_id(m->kernel, op)] |= dispatch(m, op, &threads);
    enum group group = op_group(op);
    if (op_opcode(op) == OP_SETMAXNREG)
        run_setmaxnreg(m, op, &threads);
    else if (checks_of(m, op) & CHECK_CONVERGENCE && (group == GROUP_WARP || group == GROUP_WARPGROUP) &&
             op_opcode(op) != OP_CLUSTER_WAIT)
        await_group(m, op, &threads);
}
