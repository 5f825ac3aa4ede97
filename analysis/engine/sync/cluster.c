#include "analysis/engine/sync/cluster.h"

#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/sync/late_waits.h"

struct cluster {
    struct threads arrived, waiting;
    struct threads unwaited; /* those that have arrived since their last wait */
    const struct op *last_arrival;
    uint32_t completed_at;
    struct vector_clock *gathering, *completed;
};

static struct cluster *cluster_of(struct machine *m)
{
    if (!m->cluster) {
        m->cluster = arena_new(m->arena, struct cluster);
        threads_clear(&m->cluster->arrived, m->warps);
        threads_clear(&m->cluster->waiting, m->warps);
        threads_clear(&m->cluster->unwaited, m->warps);
    }
    return m->cluster;
}

static void complete(struct machine *m, struct cluster *cluster)
{
    clock_drop(m, &cluster->completed);
    cluster->completed = cluster->gathering;
    cluster->gathering = NULL;
    cluster->completed_at = m->now;
    acquire(m, &cluster->waiting, cluster->completed);
    resume(m, &cluster->waiting);
    threads_clear(&cluster->arrived, m->warps);
    threads_clear(&cluster->waiting, m->warps);
}

void cluster_after_exit(struct machine *m)
{
    if (m->cluster && threads_any(&m->cluster->arrived) && threads_within(&m->live, &m->cluster->arrived))
        complete(m, m->cluster);
}

/* A thread that has not waited itself may have heard from one that has. */
static void check_round_is_over(struct machine *m, const struct op *op, const struct threads *threads)
{
    const struct cluster *cluster = m->cluster;
    struct threads again;
    threads_copy(&again, threads);
    threads_keep(&again, &cluster->unwaited);
    uint32_t thread = threads_first(&again);
    if (thread == NO_THREAD)
        return;
    for (uint32_t other = 0; other < m->thread_count && !threads_has(&cluster->arrived, thread); other++)
        if (other != thread && is_known(m, thread, other, cluster->completed_at + 1))
            return;
    record_breach(m, BREACH_CLUSTER_ARRIVES_TWICE, op, thread, cluster->last_arrival, 0, 0);
}

void run_cluster_barrier(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct cluster *cluster = cluster_of(m);
    if (op_opcode(op) == OP_CLUSTER_ARRIVE) {
        check_round_is_over(m, op, threads);
        cluster->last_arrival = op;
        threads_add(&cluster->unwaited, threads);
        (op->mnemonic->order == ORDER_RELAXED ? release_fenced : release_into)(m, &cluster->gathering, threads);
        for (uint32_t w = 0; w < m->warps && op->mnemonic->order == ORDER_RELAXED; w++)
            if (threads->warp[w])
                note_blind_signal(m, lowest_thread(w, threads->warp[w]));
        threads_add(&cluster->arrived, threads);
        cluster_after_exit(m);
        return;
    }
    struct threads early;
    threads_copy(&early, threads);
    threads_remove(&early, &cluster->unwaited);
    if (threads_any(&early) && m->kernel->function->is_entry && !m->kernel->function->is_listing && !m->order->horizon)
        record_breach(m, BREACH_CLUSTER_WAITS_FIRST, op, threads_first(&early), NULL, 0, 0);
    threads_remove(&cluster->unwaited, threads);
    threads_copy(&early, threads);
    threads_keep(&early, &cluster->arrived);
    threads_add(&cluster->waiting, &early);
    park(m, &early, op);
    acquire(m, threads, cluster->completed);
}

bool cluster_break_stall(struct machine *m)
{
    if (!m->cluster || !threads_any(&m->cluster->waiting))
        return false;
    m->approximation |= DERAILED;
    complete(m, m->cluster);
    return true;
}
