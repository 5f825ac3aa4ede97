#include "analysis/engine/sync/barriers.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/sync/stalls.h"
#include "analysis/ir/control.h"

enum { BARRIERS_PER_CTA = 16 };

/* Arrivals are counted by the warp, once all its live threads are there. */
struct barrier {
    const struct op *first_op; /* of this use of it; NULL while it is idle */
    uint32_t first_thread, first_time;
    const struct op *previous_op; /* the first of its last use */
    uint32_t expected;            /* threads, or 0 for the whole block */
    uint32_t arrived;
    bool is_mixed; /* they have come by more than one op */
    struct threads uncounted, waiting;
    struct vector_clock *clock;
};

struct barriers {
    struct barrier *items[MAX_WARPS][BARRIERS_PER_CTA]; /* by block and number */
};

static value_id barrier_number(const struct op *op)
{
    return op_operand(op, op->results.count ? 1 : 0);
}

static bool is_aligned(const struct machine *m, const struct op *op)
{
    return mnemonic_has(op->mnemonic, MOD_ALIGNED) || m->subject->arch < INDEPENDENT_SCHEDULING_ARCH;
}

static void blame_divergence(struct machine *m, enum fault_kind kind, uint32_t thread, uint32_t absent)
{
    record_divergence(m, kind, m->waiting_at[thread], thread, absent);
    m->approximation |= kind == FAULT_BARRIER_SKIPPED ? DERAILED : kind == FAULT_BARRIER_AFTER_EXIT ? EARLY_EXIT : 0;
}

static bool are_in_two_arms(const struct kernel *kernel, const struct op *a, const struct op *b)
{
    return !dominates(&kernel->post_dominators, a->block, b->block) &&
           !dominates(&kernel->post_dominators, b->block, a->block) &&
           !dominates(&kernel->dominators, a->block, b->block) && !dominates(&kernel->dominators, b->block, a->block);
}

static void check_attendance(struct machine *m, const struct barrier *barrier, uint32_t cta)
{
    uint32_t first = barrier->first_thread, elsewhere = NO_THREAD;
    const struct op *op = barrier->first_op;
    for (uint32_t w = 0; w < m->warps && barrier->is_mixed; w++) {
        bits_each (thread, w, barrier->waiting.warp[w]) {
            const struct op *other = m->waiting_at[thread];
            uint32_t leader = lowest_thread(w, barrier->waiting.warp[w]);
            bool splits_warp = other->site->insn != m->waiting_at[leader]->site->insn;
            if ((other->site->insn == op->site->insn && !splits_warp) || (!is_aligned(m, op) && !is_aligned(m, other)))
                continue;
            if (splits_warp || !are_in_two_arms(m->kernel, op, other)) {
                blame_divergence(m, FAULT_BARRIER_SKIPPED, splits_warp && other == op ? thread : first,
                                 splits_warp && other == op ? leader : thread);
                return;
            }
            elsewhere = elsewhere == NO_THREAD ? thread : elsewhere;
        }
    }
    if (elsewhere != NO_THREAD)
        blame_divergence(m, FAULT_BARRIER_IN_TWO_ARMS, first, elsewhere);
    struct threads gone = threads_of_cta(m, &m->existing, cta);
    threads_remove(&gone, &m->live);
    if (threads_any(&gone))
        blame_divergence(m, FAULT_BARRIER_AFTER_EXIT, first, threads_first(&gone));
}

static void reduce(struct machine *m, const struct threads *threads)
{
    uint32_t count = 0, total = threads_count(threads);
    origin_set origin = 0;
    threads_each (thread, threads) {
        const struct op *op = m->waiting_at[thread];
        const struct cell *predicate = cell_of(m, op_operand(op, op->operand_count - 1));
        count += cell_at(predicate, thread) != 0;
        origin |= predicate->origin;
    }
    struct threads rest, here;
    for (threads_copy(&rest, threads); threads_any(&rest); threads_remove(&rest, &here)) {
        const struct op *op = take_waiting_at_one_op(m, &rest, &here);
        enum mode mode = op->mnemonic->mode;
        uint32_t result = mode == MODE_POPC ? count : mode == MODE_AND ? count == total : count != 0;
        if (op->results.count && has_number(m, op->results.first))
            cell_set(m, op->results.first, &here,
                     uniform_column(result & bit_mask(kernel_value(m->kernel, op->results.first)->bits)), origin);
    }
}

static void end_interval(struct machine *m, const struct op *op)
{
    m->last_barrier = op;
    for (; m->faults_before_barrier < m->outcome.faults.count; m->faults_before_barrier++) {
        struct fault *fault = &m->outcome.faults.items[m->faults_before_barrier];
        if (family_of(fault) == FAMILY_RACE)
            fault->race.barrier_after = op;
    }
    stop_if_shown_enough(m);
}

static void complete(struct machine *m, struct barrier *barrier)
{
    if (barrier->first_op->results.count)
        reduce(m, &barrier->waiting);
    if (!m->trial->idle_barriers || !m->trial->idle_barriers[op_id(m->kernel, barrier->first_op)]) {
        meet(m, &barrier->waiting, barrier->clock);
        pool_fences(m, &barrier->waiting);
    }
    resume(m, &barrier->waiting);
    clock_drop(m, &barrier->clock);
    barrier->previous_op = barrier->first_op;
    barrier->first_op = NULL;
}

static void count_arrivals(struct machine *m, struct barrier *barrier, uint32_t cta)
{
    uint32_t live_threads = 0;
    for (uint32_t w = cta * m->warps_per_cta; w < (cta + 1) * m->warps_per_cta; w++) {
        live_threads += m->live.warp[w] ? WARP_SIZE : 0;
        if (barrier->uncounted.warp[w] && !(m->live.warp[w] & ~barrier->uncounted.warp[w])) {
            barrier->uncounted.warp[w] = 0;
            barrier->arrived += WARP_SIZE;
        }
    }
    if (barrier->arrived < (barrier->expected ? barrier->expected : live_threads))
        return;
    if (!barrier->expected && threads_has(&barrier->waiting, barrier->first_thread)) {
        struct threads gone = threads_of_cta(m, &m->existing, cta);
        threads_remove(&gone, &m->live);
        check_attendance(m, barrier, cta);
        if (threads_any(&gone))
            release_into(m, &barrier->clock, &gone);
        end_interval(m, barrier->first_op);
    }
    complete(m, barrier);
}

static void blame_count(struct machine *m, enum fault_kind kind, const struct op *op, uint32_t thread,
                        const struct op *other, uint32_t other_thread, int64_t expected, int64_t found)
{
    struct fault *fault = record_fault(m, kind, op, thread, other, other_thread);
    if (fault) {
        fault->count.expected = expected;
        fault->count.found = found;
        fault->origin = cell_of(m, barrier_thread_count(op))->origin;
    }
    m->approximation |= DERAILED;
}

static struct barrier *enter(struct machine *m, const struct op *op, uint32_t thread, uint32_t number, uint32_t count)
{
    if (!m->barriers)
        m->barriers = arena_new(m->arena, struct barriers);
    struct barrier **slot = &m->barriers->items[cta_of_thread(m, thread)][number % BARRIERS_PER_CTA];
    struct barrier *barrier = *slot = *slot ? *slot : arena_new(m->arena, struct barrier);
    if (number >= BARRIERS_PER_CTA)
        record_breach(m, BREACH_BARRIER_NUMBER, op, thread, NULL, number, cell_of(m, barrier_number(op))->origin);
    if (barrier->first_op && !barrier->first_op->results.count != !op->results.count && count)
        record_breach(m, BREACH_REDUCTION_MEETS_SYNC, op, thread, barrier->first_op, number, 0);
    if (count % WARP_SIZE)
        blame_count(m, FAULT_COUNT_NOT_WHOLE_WARPS, op, thread, NULL, NO_THREAD, count, count);
    /* Its last use may be over only by the luck of the schedule. */
    bool overlaps =
        barrier->first_op || (barrier->previous_op && !is_known(m, thread, barrier->first_thread, barrier->first_time));
    if (overlaps && count && barrier->expected && count != barrier->expected)
        blame_count(m, FAULT_COUNTS_DIFFER, op, thread, barrier->first_op ? barrier->first_op : barrier->previous_op,
                    barrier->first_thread, count, barrier->expected);
    if (!barrier->first_op) {
        barrier->first_op = op;
        barrier->first_thread = thread;
        barrier->first_time = m->last_arrival = m->now;
        barrier->expected = count;
        barrier->arrived = 0;
        barrier->is_mixed = false;
        threads_clear(&barrier->uncounted, m->warps);
        threads_clear(&barrier->waiting, m->warps);
    }
    barrier->is_mixed |= op != barrier->first_op;
    return barrier;
}

void run_barrier(struct machine *m, const struct op *op, const struct threads *threads)
{
    value_id number = barrier_number(op), count = barrier_thread_count(op);
    struct threads rest, batch;
    for (threads_copy(&rest, threads); threads_any(&rest); threads_remove(&rest, &batch)) {
        uint32_t thread = threads_first(&rest), cta = cta_of_thread(m, thread);
        struct barrier *barrier =
            enter(m, op, thread, (uint32_t)number_at(m, number, thread), (uint32_t)number_at(m, count, thread));

        /* The warps that name this barrier, up to as many as it waits for. */
        batch = threads_of_cta(m, &rest, cta);
        uint32_t room = barrier->expected ? barrier->expected - barrier->arrived : MAX_THREADS;
        for (uint32_t w = 0, taken = 0; w < m->warps; w++) {
            uint32_t first = batch.warp[w] ? lowest_thread(w, batch.warp[w]) : thread;
            bool joins = number_at(m, number, first) == number_at(m, number, thread) && taken < room;
            batch.warp[w] = joins ? batch.warp[w] : 0;
            taken += batch.warp[w] ? WARP_SIZE : 0;
        }
        release_into(m, &barrier->clock, &batch);
        threads_add(&barrier->uncounted, &batch);
        if (op_opcode(op) != OP_BARRIER_ARRIVE) {
            threads_add(&barrier->waiting, &batch);
            park(m, &batch, op);
        }
        count_arrivals(m, barrier, cta);
    }
}

static struct barrier *busy_barrier(const struct machine *m, uint32_t index)
{
    struct barrier *barrier = m->barriers->items[index / BARRIERS_PER_CTA][index % BARRIERS_PER_CTA];
    return barrier && barrier->first_op ? barrier : NULL;
}

void barriers_after_exit(struct machine *m)
{
    for (uint32_t i = 0; m->barriers && i < m->ctas * BARRIERS_PER_CTA; i++)
        if (busy_barrier(m, i))
            count_arrivals(m, busy_barrier(m, i), i / BARRIERS_PER_CTA);
}

static void blame_stall(struct machine *m, const struct barrier *barrier, uint32_t cta)
{
    uint32_t thread = threads_first(&barrier->waiting), partial = threads_first(&barrier->uncounted);
    struct threads elsewhere = threads_of_cta(m, &m->live, cta);
    threads_remove(&elsewhere, &barrier->waiting);
    uint32_t absent = threads_first(&elsewhere), faults = m->outcome.faults.count;
    if (partial != NO_THREAD && threads_has(&barrier->waiting, partial) && elsewhere.warp[partial / WARP_SIZE])
        blame_divergence(m, FAULT_BARRIER_SKIPPED, partial,
                         lowest_thread(partial / WARP_SIZE, elsewhere.warp[partial / WARP_SIZE]));
    else if (barrier->expected)
        blame_count(m, FAULT_COUNT_NOT_REACHED, m->waiting_at[thread], thread,
                    absent == NO_THREAD ? NULL : m->waiting_at[absent], absent, barrier->expected, barrier->arrived);
    else if (absent != NO_THREAD)
        blame_divergence(m, FAULT_BARRIER_SKIPPED, thread, absent);
    if (m->outcome.faults.count > faults)
        vec_last(&m->outcome.faults)->stall = describe_stall(m);
}

void count_at_barrier(const struct machine *m, struct waiters *row)
{
    uint32_t cta = cta_of_thread(m, row->first);
    struct threads live = threads_of_cta(m, &m->live, cta);
    for (uint32_t i = 0; m->barriers && i < BARRIERS_PER_CTA; i++) {
        const struct barrier *barrier = busy_barrier(m, cta * BARRIERS_PER_CTA + i);
        if (barrier && threads_has(&barrier->waiting, row->first)) {
            row->arrived = barrier->expected ? barrier->arrived : threads_count(&barrier->waiting);
            row->expected = barrier->expected ? barrier->expected : threads_count(&live);
        }
    }
}

/* By block: whether any of the threads can still get there. */
static const bool *blocks_ahead(const struct machine *m, const struct threads *threads)
{
    bool *here = arena_array(m->arena, bool, m->kernel->cfg.count);
    threads_each (thread, threads)
        if (m->waiting_at[thread])
            here[m->waiting_at[thread]->block] = true;
    return spread_along(m->kernel, m->kernel->cfg.successors, here);
}

static bool holds_up_spinners(const struct machine *m, const struct barrier *barrier, uint32_t index)
{
    struct threads others = threads_of_cta(m, &m->live, index / BARRIERS_PER_CTA);
    threads_remove(&others, &barrier->waiting);
    const bool *of_others = blocks_ahead(m, &others), *of_waiters = blocks_ahead(m, &barrier->waiting);
    bool will_arrive = false;
    vec_each (op, &m->kernel->ops) {
        const struct value *number = op->effect == EFFECT_BARRIER ? kernel_value(m->kernel, barrier_number(op)) : NULL;
        if (number && of_others[op->block] &&
            (number->kind != VALUE_CONSTANT || number->number == index % BARRIERS_PER_CTA))
            return false;
        will_arrive |= op_opcode(op) == OP_MBARRIER_ARRIVE && of_waiters[op->block];
    }
    return will_arrive;
}

bool blame_barrier_for_spinners(struct machine *m)
{
    for (uint32_t i = 0; m->barriers && i < m->ctas * BARRIERS_PER_CTA; i++) {
        const struct barrier *barrier = busy_barrier(m, i);
        if (barrier && threads_any(&barrier->waiting) && holds_up_spinners(m, barrier, i)) {
            blame_stall(m, barrier, i / BARRIERS_PER_CTA);
            return true;
        }
    }
    return false;
}

bool barriers_break_stall(struct machine *m)
{
    /* A barrier with a count is the likelier cause: the others may only be waiting for its threads. */
    uint32_t chosen = NO_NODE;
    for (uint32_t i = 0; m->barriers && i < m->ctas * BARRIERS_PER_CTA; i++) {
        const struct barrier *barrier = busy_barrier(m, i);
        if (barrier && threads_any(&barrier->waiting) &&
            (chosen == NO_NODE || (barrier->expected && !busy_barrier(m, chosen)->expected)))
            chosen = i;
    }
    if (chosen == NO_NODE)
        return false;
    blame_stall(m, busy_barrier(m, chosen), chosen / BARRIERS_PER_CTA);
    complete(m, busy_barrier(m, chosen));
    return true;
}
