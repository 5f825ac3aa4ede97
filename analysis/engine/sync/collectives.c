#include "analysis/engine/sync/collectives.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/sync/exchange.h"

struct collectives {
    struct threads gathering; /* parked until their partners come */
    struct threads resized;   /* those that have run a setmaxnreg */
    const struct op *first_resize[MAX_WARPS];
};

static uint32_t mask_at(const struct machine *m, uint32_t thread)
{
    return (uint32_t)number_at(m, collective_mask(m->waiting_at[thread]), thread);
}

/* From sm_70 on, lanes may meet at different instructions of one kind that have one mask. */
static bool can_meet(const struct machine *m, uint32_t a, uint32_t b)
{
    const struct op *op = m->waiting_at[a], *other = m->waiting_at[b];
    if (op_group(op) != GROUP_MASK || op_group(other) != GROUP_MASK)
        return op == other;
    bool alike = op_opcode(op) == op_opcode(other) && op->mnemonic->mode == other->mnemonic->mode &&
                 op->mnemonic->types[0].kind == other->mnemonic->types[0].kind;
    return (op == other || (alike && m->subject->arch >= INDEPENDENT_SCHEDULING_ARCH)) &&
           mask_at(m, a) == mask_at(m, b);
}

/* A mask lets off the lanes that have left, and so does a barrier. Another `.aligned` instruction does not. */
static struct threads partners_of(const struct machine *m, uint32_t thread)
{
    struct threads partners;
    threads_clear(&partners, m->warps);
    uint32_t w = thread / WARP_SIZE, block_start = w - w % m->warps_per_cta;
    enum group group = op_group(m->waiting_at[thread]);
    if (group == GROUP_MASK) {
        partners.warp[w] = (mask_at(m, thread) & m->live.warp[w]) | lane_bit(thread);
        return partners;
    }
    bool is_barrier = m->waiting_at[thread]->effect == EFFECT_CLUSTER_BARRIER;
    uint32_t size = group == GROUP_WARPGROUP ? WARPGROUP_WARPS : 1, first = w - (w - block_start) % size;
    for (w = first; w < first + size && w < block_start + m->warps_per_cta; w++)
        partners.warp[w] = is_barrier ? m->live.warp[w] : m->existing.warp[w];
    return partners;
}

static uint32_t absent_partner(const struct machine *m, uint32_t thread, const struct threads *partners)
{
    threads_each (partner, partners)
        if (!threads_has(&m->collectives->gathering, partner) || !can_meet(m, thread, partner))
            return partner;
    return NO_THREAD;
}

static void let_go(struct machine *m, const struct threads *threads)
{
    threads_remove(&m->collectives->gathering, threads);
    exchange(m, threads);
    resume(m, threads);
}

static void let_ready_groups_go(struct machine *m)
{
    struct threads rest, ready;
    threads_copy(&rest, &m->collectives->gathering);
    threads_clear(&ready, m->warps);
    while (threads_any(&rest)) {
        uint32_t thread = threads_first(&rest);
        struct threads partners = partners_of(m, thread);
        spend(m, 4);
        if (absent_partner(m, thread, &partners) == NO_THREAD)
            threads_add(&ready, &partners);
        threads_remove(&rest, &partners);
    }
    if (threads_any(&ready))
        let_go(m, &ready);
}

static struct collectives *collectives_of(struct machine *m)
{
    if (!m->collectives) {
        m->collectives = arena_new(m->arena, struct collectives);
        threads_clear(&m->collectives->gathering, m->warps);
        threads_clear(&m->collectives->resized, m->warps);
    }
    return m->collectives;
}

static void gather(struct machine *m, const struct op *op, const struct threads *threads)
{
    threads_add(&collectives_of(m)->gathering, threads);
    park(m, threads, op);
    let_ready_groups_go(m);
}

/* The usual case, in which nobody has to wait. */
static bool all_present(const struct machine *m, const struct cell *mask, const struct threads *threads)
{
    for (uint32_t w = 0; w < m->warps; w++)
        if (threads->warp[w] &&
            (cell_varies(mask) || ((uint32_t)mask->numbers.same & m->live.warp[w]) != threads->warp[w]))
            return false;
    return true;
}

static bool check_membership(struct machine *m, const struct op *op, const struct cell *mask,
                             const struct threads *threads)
{
    threads_each (thread, threads) {
        if (cell_at(mask, thread) & lane_bit(thread))
            continue;
        struct fault *fault = record_fault(m, FAULT_OUTSIDE_MASK, op, thread, NULL, NO_THREAD);
        if (fault) {
            fault->divergence.mask = (uint32_t)cell_at(mask, thread);
            fault->origin = mask->origin;
        }
        m->approximation |= DERAILED;
        return false;
    }
    return true;
}

void run_collective(struct machine *m, const struct op *op, const struct threads *threads)
{
    const struct cell *mask = cell_of(m, collective_mask(op));
    bool is_bound = collective_mask(op) && !(mask->origin & FROM_STAND_IN);
    if (is_bound && !all_present(m, mask, threads) && check_membership(m, op, mask, threads))
        gather(m, op, threads);
    else
        exchange_at(m, op, threads);
}

void await_group(struct machine *m, const struct op *op, const struct threads *threads)
{
    uint32_t size = op_group(op) == GROUP_WARPGROUP ? WARPGROUP_WARPS : 1;
    for (uint32_t w = 0; w < m->warps; w++) {
        uint32_t leader = w - w % m->warps_per_cta % size;
        if (threads->warp[w] != (threads->warp[leader] ? m->existing.warp[w] : 0)) {
            gather(m, op, threads);
            return;
        }
    }
}

void run_setmaxnreg(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct collectives *all = collectives_of(m);
    threads_add(&all->resized, threads);
    for (uint32_t w = 0; w < m->warps; w++)
        if (threads->warp[w] && !all->first_resize[w])
            all->first_resize[w] = op;
}

void check_setmaxnreg(struct machine *m)
{
    const struct collectives *all = m->collectives;
    for (uint32_t w = 0; all && w < m->warps; w++) {
        uint32_t leader = w - w % m->warps_per_cta % WARPGROUP_WARPS,
                 end = (w / m->warps_per_cta + 1) * m->warps_per_cta;
        const struct op *op = all->first_resize[w];
        for (uint32_t other = leader; op && other < leader + WARPGROUP_WARPS && other < end; other++) {
            uint32_t thread = lowest_thread(w, all->resized.warp[w]),
                     absent = m->existing.warp[other] & ~all->resized.warp[other];
            if (absent)
                record_divergence(m, FAULT_GROUP_INCOMPLETE, op, thread, lowest_thread(other, absent));
            else if (all->first_resize[other] != op)
                record_fault(m, FAULT_SPLIT_SETMAXNREG, op, thread, all->first_resize[other], other * WARP_SIZE);
        }
    }
}

void collectives_after_exit(struct machine *m)
{
    if (m->collectives)
        let_ready_groups_go(m);
}

bool collectives_break_stall(struct machine *m)
{
    if (!m->collectives || !threads_any(&m->collectives->gathering))
        return false;
    /* A group that waits only for lanes which are polling is not the cause. */
    uint32_t thread = threads_first(&m->collectives->gathering);
    struct threads partners = partners_of(m, thread);
    uint32_t absent = absent_partner(m, thread, &partners);
    if (absent != NO_THREAD && threads_has(&m->spinning, absent))
        return false;

    const struct op *op = m->waiting_at[thread];
    bool by_mask = op_group(op) == GROUP_MASK;
    struct fault *fault =
        absent == NO_THREAD
            ? NULL
            : record_divergence(m, by_mask ? FAULT_MASK_INCOMPLETE : FAULT_GROUP_INCOMPLETE, op, thread, absent);
    if (fault && by_mask) {
        fault->divergence.mask = mask_at(m, thread);
        fault->origin |= cell_of(m, collective_mask(op))->origin;
    }
    m->approximation |= DERAILED;
    threads_copy(&partners, &m->collectives->gathering);
    let_go(m, &partners);
    return true;
}
