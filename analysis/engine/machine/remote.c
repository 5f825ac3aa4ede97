#include "analysis/engine/machine/remote.h"

#include "analysis/engine/machine/clocks.h"
#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/record.h"

struct remote_access {
    const struct access *access;
    uint32_t time;
};

struct last_copy {
    const struct access *access;
    uint32_t thread, cta, actor, time;
    enum fault_kind kind;
};

/* For each block and actor. */
struct last_copies {
    struct map numbers;
    VEC(struct last_copy) items;
};

static void blame(struct machine *m, enum fault_kind kind, const struct access *access, uint32_t thread, uint32_t cta)
{
    struct fault *fault = record_fault(m, kind, access->op, thread, NULL, cta * threads_per_cta(m));
    if (fault) {
        fault->access = access;
        fault->root = access->root;
    }
}

static bool has_heard_from(const struct machine *m, uint32_t thread, uint32_t cta)
{
    const uint32_t *known = &m->order->of_thread[thread]->time[(size_t)cta * threads_per_cta(m)];
    for (uint32_t i = 0; i < threads_per_cta(m); i++)
        if (known[i])
            return true;
    return m->order->horizon != 0;
}

/* The arrival may be all that publishes the thread's last store to that block. */
static void check_scope(struct machine *m, const struct access *arrival, uint32_t thread, uint32_t cta)
{
    const struct remote_access *last = m->last_visits ? &m->last_visits[thread * m->ctas + cta] : NULL;
    if (arrival->op->mnemonic->scope <= SCOPE_BLOCK && last && last->access && access_writes(last->access) &&
        !is_known(m, cta * threads_per_cta(m), thread, last->time) && !has_fenced_for_cluster(m, thread, last->time))
        record_fault(m, FAULT_NARROW_ARRIVAL, arrival->op, thread, last->access->op, thread);
}

void note_remote_access(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta)
{
    if (!has_heard_from(m, thread, cta))
        blame(m, FAULT_PEER_NOT_STARTED, access, thread, cta);
    /* Whether the owner waits for an asynchronous access, or for a relaxed arrival, does not show in what it knows. */
    bool is_arrival = op_opcode(access->op) == OP_MBARRIER_ARRIVE && access->order != ORDER_RELAXED;
    if (is_arrival)
        check_scope(m, access, thread, cta);
    if (access->queue != QUEUE_NONE || (access->kind == ACCESS_MBARRIER && !is_arrival))
        return;
    if (!m->last_visits)
        m->last_visits = arena_array(m->arena, struct remote_access, (size_t)m->thread_count * m->ctas);
    m->last_visits[thread * m->ctas + cta] = (struct remote_access){access, m->now};
}

void note_copy(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta, uint32_t actor,
               uint32_t watcher)
{
    if (!m->last_copies)
        m->last_copies = arena_new(m->arena, struct last_copies);
    struct last_copies *copies = m->last_copies;
    struct last_copy copy = {access,
                             thread,
                             cta,
                             actor,
                             m->now,
                             .kind = cta != cta_of_thread(m, thread) ? FAULT_PEER_MAY_HAVE_LEFT
                                     : cta != watcher                ? FAULT_SENDER_MAY_HAVE_LEFT
                                                                     : FAULT_EXIT_DURING_COPY};
    uint32_t *number = map_slot(m->arena, &copies->numbers, pair_key(cta, actor) * FAULT_KIND_COUNT + copy.kind);
    if (!*number) {
        vec_push(m->arena, &copies->items, copy);
        *number = copies->items.count;
    }
    copies->items.items[*number - 1] = copy;
}

/* Whether any thread of the block has learnt, by its end, that something is over. */
static bool is_known_at_exit(const struct machine *m, uint32_t cta, uint32_t actor, uint32_t time)
{
    uint32_t owner = thread_of_actor(m, actor), first = cta * threads_per_cta(m);
    if (owner != NO_THREAD && cta_of_thread(m, owner) == cta && is_known(m, owner, actor, time))
        return true;
    for (uint32_t thread = first; thread < first + threads_per_cta(m); thread++)
        if ((thread == first || m->order->of_thread[thread] != m->order->of_thread[thread - 1]) &&
            is_known_in_shared(m, thread, actor, time))
            return true;
    return false;
}

void check_lifetimes(struct machine *m)
{
    for (uint32_t i = 0; m->last_visits && i < m->thread_count * m->ctas; i++) {
        const struct remote_access *visit = &m->last_visits[i];
        if (visit->access && !is_known_at_exit(m, i % m->ctas, i / m->ctas, visit->time))
            blame(m, FAULT_PEER_MAY_HAVE_LEFT, visit->access, i / m->ctas, i % m->ctas);
    }
    if (!m->last_copies || !m->kernel->function->is_entry)
        return;
    vec_each (copy, &m->last_copies->items)
        if (!is_known_at_exit(m, copy->cta, copy->actor, copy->time))
            blame(m, copy->kind, copy->access, copy->thread, copy->cta);
}
