#include "analysis/engine/machine/fences.h"

enum reach { OWN_CTA, ANY_CTA };

struct proxy_fence {
    uint32_t time;
    struct threads threads;
};

/* The ISA wants the fence in the writer. One in the reader, after the barrier, is common and is let pass. */
bool is_fenced_for_async(const struct machine *m, uint32_t reader, uint32_t writer, uint32_t time)
{
    const struct order_state *order = m->order;
    if (time < order->horizon || !order->at_proxy_fence)
        return time < order->horizon;
    const uint32_t *fences = &order->of_thread[reader]->time[order->first_actor[PROXY_CLOCK]];
    if ((writer == reader ? order->done[PROXY_CLOCK][reader] : fences[writer]) >= time)
        return true;
    for (uint32_t thread = 0; thread < m->thread_count; thread++)
        if ((thread == reader || fences[thread] >= time) && order->at_proxy_fence[thread] &&
            order->at_proxy_fence[thread]->time[writer] >= time)
            return true;
    return false;
}

bool is_fenced_for_async_in_global(const struct machine *m, uint32_t reader, uint32_t time)
{
    for (uint32_t i = m->order->global_proxy_fences.count; i-- > 0;) {
        const struct proxy_fence *fence = m->order->global_proxy_fences.items[i];
        if (fence->time < time)
            break;
        threads_each (thread, &fence->threads)
            if (is_known(m, reader, thread, fence->time))
                return true;
    }
    return time < m->order->horizon;
}

bool has_fenced_for_cluster(const struct machine *m, uint32_t thread, uint32_t since)
{
    return m->order->fenced_at[ANY_CTA] && m->order->fenced_at[ANY_CTA][thread] > since;
}

static void start_fencing(struct machine *m)
{
    if (!m->order->pending_since)
        m->order->pending_since = arena_array(m->arena, uint32_t, m->thread_count);
    for (enum reach reach = OWN_CTA; reach <= ANY_CTA && !m->order->pending[ANY_CTA]; reach++) {
        m->order->fenced[reach] = arena_array(m->arena, struct vector_clock *, m->thread_count);
        m->order->fenced_at[reach] = arena_array(m->arena, uint32_t, m->thread_count);
        m->order->pending[reach] = arena_array(m->arena, struct vector_clock *, m->thread_count);
    }
}

/* The simulated blocks are one cluster if they are any. */
static enum reach reach_of(const struct machine *m, enum scope scope)
{
    bool clustered = volume(m->trial->shape.cluster) > 1;
    return scope == SCOPE_BLOCK || (scope == SCOPE_CLUSTER && !clustered) ? OWN_CTA : ANY_CTA;
}

static void run_proxy_fence(struct machine *m, const struct mnemonic *mnemonic, const struct threads *threads)
{
    struct order_state *order = m->order;
    enum space space = mnemonic_has(mnemonic, MOD_SHARED_ONLY) ? SPACE_SHARED : mnemonic->spaces[0];
    if (space == SPACE_GENERIC || space == SPACE_GLOBAL) {
        struct proxy_fence *fence = arena_alloc(m->arena, 1, sizeof *fence);
        fence->time = m->now;
        threads_copy(&fence->threads, threads);
        vec_push(m->arena, &order->global_proxy_fences, fence);
    }
    if (space == SPACE_GLOBAL)
        return;
    if (!order->at_proxy_fence)
        order->at_proxy_fence = arena_array(m->arena, struct vector_clock *, m->thread_count);
    threads_each (thread, threads) {
        order->done[PROXY_CLOCK][thread] = m->now;
        clock_share(m, &order->at_proxy_fence[thread], order->of_thread[thread]);
    }
}

/* A shuffle passes a word on within a warp, though it gives no order. */
static bool has_heard_of_read(const struct machine *m, const struct threads *fencing, uint32_t reader)
{
    if (fencing->warp[reader / WARP_SIZE])
        return true;
    for (uint32_t w = 0; w < m->warps; w++)
        if (fencing->warp[w] &&
            is_known(m, lowest_thread(w, fencing->warp[w]), reader, m->order->pending_since[reader]))
            return true;
    return false;
}

/* One thread usually reads the flag and tells the others through a barrier, and then their fences acquire too. */
static void acquire_pending(struct machine *m, const struct op *op, const struct threads *threads, enum reach reach)
{
    struct vector_clock **of_thread = m->order->pending[reach];
    bool is_restricted = mnemonic_has(op->mnemonic, MOD_SHARED_ONLY) && m->order->first_actor[SHARED_CLOCK];
    for (uint32_t cta = 0; cta < m->ctas; cta++) {
        struct threads fencing = threads_of_cta(m, threads, cta), all = threads_of_cta(m, &m->existing, cta);
        struct vector_clock *pending = NULL, *last = NULL;
        if (!threads_any(&fencing))
            continue;
        threads_each (thread, &all)
            if (of_thread[thread] && of_thread[thread] != last && has_heard_of_read(m, &fencing, thread))
                clock_join(m, &pending, last = of_thread[thread]);
        if (!pending)
            continue;
        struct vector_clock *part = is_restricted ? clock_of_shared(m, pending) : NULL;
        acquire(m, &fencing, part ? part : pending);
        if (!part)
            threads_each (thread, &fencing)
                clock_drop(m, &of_thread[thread]);
        clock_drop(m, &part);
        clock_drop(m, &pending);
    }
}

/* Joins a clock into that of each thread. Threads that shared one still do. */
static void join_each(struct machine *m, struct vector_clock **of_thread, const struct threads *threads,
                      struct vector_clock *clock)
{
    struct vector_clock *before = NULL, *after = NULL;
    threads_each (thread, threads) {
        if (of_thread[thread] != before || !after) {
            clock_share(m, &before, of_thread[thread]);
            clock_share(m, &after, before);
            clock_join(m, &after, clock);
        }
        clock_share(m, &of_thread[thread], after);
    }
    clock_drop(m, &before);
    clock_drop(m, &after);
}

void add_to_fenced(struct machine *m, const struct threads *threads, struct vector_clock *clock)
{
    start_fencing(m);
    for (enum reach reach = OWN_CTA; reach <= ANY_CTA; reach++)
        join_each(m, m->order->fenced[reach], threads, clock);
}

static void release_shared(struct machine *m, const struct threads *threads)
{
    for (uint32_t w = 0; w < m->warps; w++) {
        struct threads warp;
        struct vector_clock *all = NULL;
        if (!threads->warp[w])
            continue;
        threads_clear(&warp, m->warps);
        warp.warp[w] = threads->warp[w];
        release_into(m, &all, &warp);
        struct vector_clock *part = clock_of_shared(m, all);
        add_to_fenced(m, &warp, part);
        clock_drop(m, &part);
        clock_drop(m, &all);
    }
}

static void note_read(struct machine *m, uint32_t thread)
{
    if (!m->order->pending[OWN_CTA][thread] && !m->order->pending[ANY_CTA][thread])
        m->order->pending_since[thread] = m->now;
}

void acquire_relaxed(struct machine *m, const struct threads *threads, struct vector_clock *clock)
{
    if (m->trial->added_fences & ACQUIRE_FENCE) {
        acquire(m, threads, clock);
        return;
    }
    struct vector_clock *copies = clock_of_copies(m, clock);
    acquire(m, threads, copies);
    clock_drop(m, &copies);
    start_fencing(m);
    threads_each (thread, threads)
        note_read(m, thread);
    join_each(m, m->order->pending[OWN_CTA], threads, clock);
}

void run_fence(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct order_state *order = m->order;
    const struct mnemonic *mnemonic = op->mnemonic;
    bool is_proxy = op_opcode(op) == OP_FENCE_PROXY || op_opcode(op) == OP_MEMBAR_PROXY;
    if (is_proxy && mnemonic_has(mnemonic, MOD_ASYNC) && order->done[PROXY_CLOCK])
        run_proxy_fence(m, mnemonic, threads);
    /* The ISA's patterns for tensor memory have relaxed arrivals and waits, with only `tcgen05.fence` around them. */
    if ((is_proxy && !mnemonic_has(mnemonic, MOD_SHARED_ONLY)) || op_opcode(op) == OP_FENCE_PROXY_TENSORMAP ||
        (op_opcode(op) == OP_TCGEN05_FENCE && !order->has_relaxed_mbarriers))
        return;
    start_fencing(m);
    enum reach widest = reach_of(m, op_opcode(op) == OP_TCGEN05_FENCE ? SCOPE_CLUSTER : mnemonic->scope);
    for (enum reach reach = OWN_CTA; reach <= widest && mnemonic->order != ORDER_RELEASE; reach++)
        acquire_pending(m, op, threads, reach);
    if (mnemonic->order == ORDER_ACQUIRE)
        return;
    if (mnemonic_has(mnemonic, MOD_SHARED_ONLY) && order->first_actor[SHARED_CLOCK]) {
        release_shared(m, threads);
        return;
    }

    for (enum reach reach = OWN_CTA; reach <= widest; reach++) {
        threads_each (thread, threads) {
            clock_share(m, &order->fenced[reach][thread], order->of_thread[thread]);
            order->fenced_at[reach][thread] = m->now;
        }
    }
    spend(m, 2 * (uint64_t)m->warps);
}

/* Adds what the thread did itself before its last fence. In lockstep, the fence was its whole warp's. */
static void add_own_fenced(struct machine *m, struct vector_clock **into, enum reach reach, uint32_t thread)
{
    const struct order_state *order = m->order;
    uint32_t peers = m->subject->arch < INDEPENDENT_SCHEDULING_ARCH ? WARP_SIZE - 1 : 0;
    for (uint32_t each = thread & ~peers; each <= (thread | peers); each++)
        clock_advance(m, into, each, order->fenced_at[reach][each]);
    for (unsigned kind = QUEUE_CP_ASYNC; kind < CLOCK_KINDS; kind++)
        if (order->done[kind])
            clock_advance(m, into, actor_of(m, (enum queue)kind, thread), order->done[kind][thread]);
}

static void add_fenced(struct machine *m, struct vector_clock **into, enum reach reach, const struct threads *threads)
{
    const struct vector_clock *last = NULL;
    threads_each (thread, threads) {
        struct vector_clock *fenced = m->order->fenced[reach][thread];
        if (fenced != last)
            clock_join(m, into, fenced);
        if (fenced)
            add_own_fenced(m, into, reach, thread);
        last = fenced;
    }
}

void release_fenced(struct machine *m, struct vector_clock **into, const struct threads *threads)
{
    if (m->order->fenced[OWN_CTA])
        add_fenced(m, into, OWN_CTA, threads);
    threads_each (thread, threads)
        clock_advance(m, into, thread, 1);
}

void pool_fences(struct machine *m, const struct threads *threads)
{
    for (enum reach reach = OWN_CTA; reach <= ANY_CTA && m->order->fenced[reach]; reach++) {
        struct vector_clock *pooled = NULL;
        add_fenced(m, &pooled, reach, threads);
        threads_each (thread, threads)
            clock_share(m, &m->order->fenced[reach][thread], pooled);
        clock_drop(m, &pooled);
        spend(m, 2 * (uint64_t)m->warps);
    }
}

void read_flag(struct machine *m, const struct access *access, uint32_t thread, const struct flag *flag)
{
    struct vector_clock *released[] = {flag->for_cta ? flag->for_cta[cta_of_thread(m, thread)] : NULL, flag->for_any};
    if ((!released[OWN_CTA] && !released[ANY_CTA]) || op_opcode(access->op) == OP_RED)
        return;
    start_fencing(m);
    note_read(m, thread);
    for (enum reach reach = OWN_CTA; reach <= ANY_CTA; reach++) {
        bool at_once = m->trial->added_fences & ACQUIRE_FENCE ||
                       (order_acquires(access->order) && reach_of(m, access->scope) >= reach);
        if (at_once)
            acquire_alone(m, thread, released[reach]);
        else
            clock_join(m, &m->order->pending[reach][thread], released[reach]);
    }
}

void write_flag(struct machine *m, const struct access *access, uint32_t thread, struct flag *flag)
{
    if (!flag->for_cta)
        flag->for_cta = arena_array(m->arena, struct vector_clock *, m->ctas);
    /* An atomic carries on the release that it read from, and so does a store by the thread that released. */
    if (access->kind != ACCESS_ATOMIC && flag->writer != thread) {
        for (uint32_t cta = 0; cta < m->ctas; cta++)
            clock_drop(m, &flag->for_cta[cta]);
        clock_drop(m, &flag->for_any);
    }
    struct vector_clock **released[] = {&flag->for_cta[cta_of_thread(m, thread)], &flag->for_any};
    clock_join(m, released[OWN_CTA], flag->for_any);
    flag->writer = thread;

    for (enum reach reach = OWN_CTA; reach <= ANY_CTA; reach++) {
        struct threads writer = only_thread(m, thread);
        if (m->trial->added_fences & RELEASE_FENCE ||
            (order_releases(access->order) && reach_of(m, access->scope) >= reach))
            release_into(m, released[reach], &writer);
        else if (m->order->fenced[reach])
            add_fenced(m, released[reach], reach, &writer);
    }
}
