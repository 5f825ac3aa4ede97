#include "analysis/engine/sync/mbarriers.h"

#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/sync/late_waits.h"
#include "analysis/engine/sync/tensor_copies.h"

enum { MOST_ARRIVALS = (1 << 20) - 1 };

static int64_t count_operand(const struct machine *m, const struct use *use, uint32_t operand)
{
    value_id count = op_operand(use->access->op, operand);
    use->barrier->origin |= cell_of(m, count)->origin;
    return count ? (uint32_t)number_at(m, count, use->thread) : 1;
}

static int64_t bytes_operand(const struct machine *m, const struct use *use, uint32_t operand)
{
    value_id bytes = op_operand(use->access->op, operand);
    trace_bytes(m, use, bytes);
    return (uint32_t)number_at(m, bytes, use->thread);
}

static void give_result(struct machine *m, const struct use *use, uint64_t number)
{
    const struct op *op = use->access->op;
    if (op->results.count && has_number(m, op->results.first))
        column_put(cell_of(m, op->results.first)->numbers, use->thread, number);
}

static void check_place(struct machine *m, const struct use *use)
{
    const struct access *access = use->access;
    const struct region *region = region_of_root(&m->subject->layout, access->root);
    int64_t offset = region ? (int64_t)use->barrier->address - region->base : 0;
    bool strays = region && region->sized && (offset < 0 || offset + access->size > region->size);
    if (!strays && use->barrier->address % access->size == 0)
        return;
    struct fault *fault =
        record_fault(m, strays ? FAULT_OUT_OF_BOUNDS : FAULT_MISALIGNED, access->op, use->thread, NULL, NO_THREAD);
    if (fault) {
        fault->access = access;
        fault->origin = address_origin(m, access);
        fault->root = strays ? region->root : use->barrier->root;
        fault->offset = strays ? offset : use->barrier->offset;
        fault->room = strays ? region->size : access->size;
    }
}

static void initialise(struct machine *m, const struct use *use)
{
    struct mbarrier *barrier = use->barrier;
    check_place(m, use);
    check_late_wait(m, barrier);
    forget_tensor_copies(m, barrier);
    clock_drop(m, &barrier->gathering);
    clock_drop(m, &barrier->completed);
    *barrier = (struct mbarrier){.actor = barrier->actor,
                                 .cta = barrier->cta,
                                 .address = barrier->address,
                                 .area = barrier->area,
                                 .root = barrier->root,
                                 .offset = barrier->offset,
                                 .init = use->access->op,
                                 .init_thread = use->thread,
                                 .init_time = m->now,
                                 .origin = address_origin(m, use->access),
                                 .waiters = {m->warps},
                                 .timed_out = {m->warps}};
    barrier->expected = barrier->pending = count_operand(m, use, 1);
    /* Libraries set up every pipeline that they might need, and count no threads for those that they do not. */
    if (barrier->expected > MOST_ARRIVALS)
        blame_breach(m, use, BREACH_MBARRIER_COUNT, NULL, barrier->expected, barrier->origin);
    announce_change(m);
}

/* An arrival that is one too many for this phase belongs to the next, if only tensor copies hold that up. */
static void make_room(struct machine *m, struct mbarrier *barrier)
{
    if (!barrier->pending && barrier->unsized_copy_at && barrier->unsized_copy_at < m->now && can_land(m, barrier)) {
        land_tensor_copies(m, barrier);
        end_phase(m, barrier);
        barrier->ended_at = 0;
    }
}

/* The state that an arrival returns is the number of its phase. */
static void arrive_as_thread(struct machine *m, const struct use *use)
{
    const struct mnemonic *mnemonic = use->access->op->mnemonic;
    uint32_t operand = use->access->op->results.count ? 2 : 1, phase = use->barrier->phase;
    bool expects = mnemonic_has(mnemonic, MOD_EXPECT_TX);
    int64_t count = expects ? 1 : count_operand(m, use, operand);
    give_result(m, use, phase);
    if (expects && use->barrier->pending)
        add_bytes(m, use, bytes_operand(m, use, operand));
    if (mnemonic->opcode == OP_MBARRIER_ARRIVE_DROP)
        use->barrier->expected -= count;
    arrive(m, use, count);
    if (mnemonic_has(mnemonic, MOD_NO_COMPLETE) && use->barrier->phase != phase)
        blame_breach(m, use, BREACH_MBARRIER_COMPLETED, use->barrier->init, phase, use->barrier->origin);
}

static void arrive_for_queue(struct machine *m, const struct use *use, enum queue queue, bool counts)
{
    if (m->order->done[queue])
        clock_advance(m, &use->barrier->gathering, actor_of(m, queue, use->thread), m->now);
    if (queue == QUEUE_CP_ASYNC)
        note_blind_signal(m, use->thread);
    if (counts)
        arrive(m, use, 1);
}

static void operate(struct machine *m, const struct use *use)
{
    const struct mnemonic *mnemonic = use->access->op->mnemonic;
    switch (mnemonic->opcode) {
    case OP_MBARRIER_INIT: initialise(m, use); break;
    case OP_MBARRIER_INVAL: use->barrier->init = NULL; break;
    case OP_MBARRIER_EXPECT_TX: add_bytes(m, use, bytes_operand(m, use, 1)); break;
    case OP_MBARRIER_COMPLETE_TX: add_bytes(m, use, -bytes_operand(m, use, 1)); break;
    case OP_CP_ASYNC_MBARRIER_ARRIVE:
        arrive_for_queue(m, use, QUEUE_CP_ASYNC, mnemonic_has(mnemonic, MOD_NOINC));
        break;
    case OP_TCGEN05_COMMIT: arrive_for_queue(m, use, QUEUE_TCGEN05, true); break;
    default: arrive_as_thread(m, use);
    }
}

/*
 * A `try_wait` may always time out, so one that is no loop's own test shows what the code does then. If that is to come
 * round and try again, it succeeds. So does a test in every other phase, which shows what a wrong success does.
 */
static bool times_out(const struct machine *m, const struct use *use)
{
    const struct op *op = use->access->op;
    if (use->barrier->phase % 2 == 0)
        return false;
    bool is_first = !threads_has(&use->barrier->timed_out, use->thread);
    threads_put(&use->barrier->timed_out, use->thread);
    return is_first || !block_loop(m->kernel, op->block);
}

/* The threads all name one mbarrier, and so pass or fail the test together unless their operands differ. */
static void wait_on(struct machine *m, const struct access *access, const struct threads *threads)
{
    struct threads passed;
    threads_clear(&passed, m->warps);
    struct use use = {0};
    const struct vector_clock *checked = NULL;
    const struct op *op = access->op;
    const struct cell *awaited = cell_of(m, op_operand(op, 2));
    uint64_t compared_bits = mnemonic_has(op->mnemonic, MOD_PARITY) ? 1 : UINT64_MAX;
    bool may_time_out = op_opcode(op) == OP_MBARRIER_TRY_WAIT && !m->subject->agenda.waits.polls[op_id(m->kernel, op)];
    threads_each (thread, threads) {
        /* Threads that know the same have the same right to use it. */
        if (m->order->of_thread[thread] != checked || !use.barrier || use.thread == use.barrier->init_thread)
            use = use_of(m, access, thread, NO_NODE);
        checked = m->order->of_thread[thread];
        use.thread = thread;
        bool passes = !use.barrier || ((use.barrier->phase ^ cell_at(awaited, thread)) & compared_bits &&
                                       !(may_time_out && times_out(m, &use)));
        if (passes)
            threads_put(&passed, thread);
        else
            m->waiting_at[thread] = access->op;
        if (!passes || m->mbarriers->awaited[thread] == use.barrier)
            m->mbarriers->awaited[thread] = passes ? NULL : use.barrier;
    }
    if (op->results.count && has_number(m, op->results.first))
        copy_lanes(cell_of(m, op->results.first)->numbers, column_in(passed.warp, BIT_LANES), threads->warp, m->warps);
    if (use.barrier) {
        threads_add(&use.barrier->waiters, threads);
        threads_remove(&use.barrier->waiters, &passed);
    }
    if (!use.barrier || !threads_any(&passed))
        return;
    use.barrier->is_seen = true;
    note_passed_wait(m, &use, &passed);
    (access->order == ORDER_RELAXED ? acquire_relaxed : acquire)(m, &passed, use.barrier->completed);
}

static void signal_to(struct machine *m, const struct access *access, const struct threads *threads)
{
    enum opcode opcode = op_opcode(access->op);
    bool arrives = opcode == OP_MBARRIER_ARRIVE || opcode == OP_MBARRIER_ARRIVE_DROP;
    struct use first = use_of(m, access, threads_first(threads), NO_NODE);
    if (first.barrier && arrives) {
        make_room(m, first.barrier);
        (access->order == ORDER_RELAXED ? release_fenced : release_into)(m, &first.barrier->gathering, threads);
    }
    threads_each (thread, threads) {
        uint32_t mask = multicast_mask(m, access->op, thread);
        if (opcode == OP_MBARRIER_COMPLETE_TX)
            note_blind_signal(m, thread);
        do {
            struct use use = use_of(m, access, thread, next_cta(&mask));
            /* A commit is trusted to pass on what its thread has waited for, as every library that uses it does. */
            if (use.barrier && opcode == OP_TCGEN05_COMMIT) {
                struct threads issuer = only_thread(m, thread);
                release_into(m, &use.barrier->gathering, &issuer);
            }
            if (use.barrier) {
                note_signal(m, &use);
                operate(m, &use);
            }
        } while (mask);
    }
}

bool run_mbarrier(struct machine *m, const struct op *op, const struct threads *threads)
{
    const struct access *access = op_access(m->facts, op);
    bool has_result = op->results.count && has_number(m, op->results.first);
    if (!prepare_mbarriers(m, access)) {
        if (has_result)
            cell_set(m, op->results.first, threads, uniform_column(1), FROM_STAND_IN);
        return false;
    }
    if (has_result)
        cell_open(m, op->results.first, threads, 0);

    const struct cell *base = cell_of(m, route_of(m->subject, access)->base);
    struct threads rest, same;
    for (threads_copy(&rest, threads); threads_any(&rest); threads_remove(&rest, &same)) {
        uint64_t address = cell_at(base, threads_first(&rest));
        uint32_t cta = cta_of_thread(m, threads_first(&rest));
        same = threads_of_cta(m, &rest, cta);
        keep_equal(base, address, &same);
        spend(m, 1 + threads_count(&rest) / 4);
        if (op_opcode(op) == OP_MBARRIER_TEST_WAIT || op_opcode(op) == OP_MBARRIER_TRY_WAIT)
            wait_on(m, access, &same);
        else
            signal_to(m, access, &same);
    }
    return true;
}

void run_init_fence(struct machine *m, const struct threads *threads)
{
    for (uint32_t w = 0; m->mbarriers && w < m->warps; w++) {
        struct vector_clock *inits = NULL;
        if (!threads->warp[w])
            continue;
        vec_each (each, &m->mbarriers->items) {
            const struct mbarrier *barrier = *each;
            bool is_own = barrier->init_thread / WARP_SIZE == w && threads_has(threads, barrier->init_thread);
            if (barrier->init && !barrier->phase &&
                (is_own || is_known(m, lowest_thread(w, threads->warp[w]), barrier->init_thread, barrier->init_time)))
                clock_advance(m, &inits, barrier->actor, barrier->init_time);
        }
        struct threads warp;
        threads_clear(&warp, m->warps);
        warp.warp[w] = threads->warp[w];
        if (inits)
            add_to_fenced(m, &warp, inits);
        clock_drop(m, &inits);
    }
}
