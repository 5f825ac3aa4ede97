#include "analysis/engine/machine/clocks.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/plan/columns.h"

#include <string.h>

static struct vector_clock *new_clock(struct machine *m, const struct vector_clock *model)
{
    struct order_state *order = m->order;
    size_t bytes = order->actor_count * sizeof(uint32_t);
    struct vector_clock *clock = order->free_clocks;
    if (clock)
        order->free_clocks = clock->next_free;
    else
        clock = arena_alloc(m->arena, 1, sizeof *clock + bytes);
    clock->owners = 1;
    if (model)
        memcpy(clock->time, model->time, bytes);
    else
        memset(clock->time, 0, bytes);
    spend(m, 1 + order->actor_count / 64);
    return clock;
}

void clock_drop(struct machine *m, struct vector_clock **clock)
{
    if (*clock && --(*clock)->owners == 0) {
        (*clock)->next_free = m->order->free_clocks;
        m->order->free_clocks = *clock;
    }
    *clock = NULL;
}

void clock_share(struct machine *m, struct vector_clock **into, struct vector_clock *clock)
{
    if (clock)
        clock->owners++;
    clock_drop(m, into);
    *into = clock;
}

/* A clock with other owners is copied before it is changed. */
static struct vector_clock *own(struct machine *m, struct vector_clock **clock)
{
    if (!*clock || (*clock)->owners > 1) {
        struct vector_clock *copy = new_clock(m, *clock);
        clock_drop(m, clock);
        *clock = copy;
    }
    return *clock;
}

WIDEST_VECTORS static void take_later(uint32_t *restrict times, const uint32_t *restrict others, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        times[i] = times[i] < others[i] ? others[i] : times[i];
}

void clock_join(struct machine *m, struct vector_clock **into, struct vector_clock *other)
{
    if (!*into) {
        clock_share(m, into, other);
    } else if (other && other != *into) {
        spend(m, 1 + m->order->actor_count / 64);
        take_later(own(m, into)->time, other->time, m->order->actor_count);
    }
}

void clock_advance(struct machine *m, struct vector_clock **clock, uint32_t actor, uint32_t time)
{
    if (!*clock || (*clock)->time[actor] < time)
        own(m, clock)->time[actor] = time;
}

struct vector_clock *clock_of_copies(struct machine *m, struct vector_clock *clock)
{
    struct vector_clock *copy = new_clock(m, clock);
    for (uint32_t thread = 0; thread < m->thread_count; thread++)
        copy->time[thread] = copy->time[thread] != 0; /* its block has started, all the same */
    return copy;
}

struct vector_clock *clock_of_shared(struct machine *m, struct vector_clock *clock)
{
    struct vector_clock *copy = clock_of_copies(m, clock);
    if (clock)
        take_later(&copy->time[m->order->first_actor[SHARED_CLOCK]], clock->time, m->thread_count);
    return copy;
}

/* As bits. */
static uint32_t find_clock_kinds(const struct facts *facts, struct order_state *order)
{
    uint32_t kinds = facts->kernel->uses[OP_TCGEN05_SHIFT] ? 1U << QUEUE_TCGEN05 : 0;
    vec_each (access, &facts->accesses) {
        bool is_async_proxy = access->queue != QUEUE_NONE && access->queue != QUEUE_CP_ASYNC;
        kinds |= (access->queue < QUEUE_MBARRIER ? 1U << access->queue : 0) | (is_async_proxy ? 1U << PROXY_CLOCK : 0);
        order->has_relaxed_mbarriers |= access->kind == ACCESS_MBARRIER && access->order == ORDER_RELAXED;
    }
    for (uint32_t i = 0; i < facts->kernel->ops.count && facts->kernel->uses[OP_FENCE]; i++)
        kinds |= mnemonic_has(facts->kernel->ops.items[i].mnemonic, MOD_SHARED_ONLY) ? 1U << SHARED_CLOCK : 0;
    return kinds;
}

void order_start(struct machine *m)
{
    struct order_state *order = m->order = arena_new(m->arena, struct order_state);
    order->actor_count = m->thread_count;
    uint32_t kinds = find_clock_kinds(m->facts, order);
    for (unsigned kind = QUEUE_CP_ASYNC; kind < CLOCK_KINDS; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        order->first_actor[kind] = order->actor_count;
        order->actor_count += m->thread_count;
        order->done[kind] = arena_array(m->arena, uint32_t, m->thread_count);
    }
    order->first_mbarrier = order->actor_count;
    order->actor_count += m->kernel->uses[OP_MBARRIER_INIT] ? MAX_MBARRIERS : 1;

    struct vector_clock *nothing = new_clock(m, NULL);
    nothing->owners = m->thread_count;
    order->of_thread = arena_alloc(m->arena, m->thread_count, sizeof(struct vector_clock *));
    for (uint32_t thread = 0; thread < m->thread_count; thread++)
        order->of_thread[thread] = nothing;
    order->meetings = arena_array(m->arena, struct meeting, m->ctas);
    for (uint32_t cta = 0; cta < m->ctas; cta++)
        clock_share(m, &order->meetings[cta].clock, nothing);
}

/* A warpgroup's products are one queue: libraries let any one thread's wait speak for all four warps. */
uint32_t actor_of(const struct machine *m, enum queue queue, uint32_t thread)
{
    if (queue == QUEUE_WGMMA)
        thread -= m->index_in_cta[thread] % (WARPGROUP_WARPS * WARP_SIZE);
    return m->order->first_actor[queue] + thread;
}

uint32_t thread_of_actor(const struct machine *m, uint32_t actor)
{
    return actor < m->order->first_mbarrier ? actor % m->thread_count : NO_THREAD;
}

bool is_known(const struct machine *m, uint32_t thread, uint32_t actor, uint32_t time)
{
    const struct order_state *order = m->order;
    if (actor == thread || order->of_thread[thread]->time[actor] >= time || time < order->horizon)
        return true;
    for (enum queue queue = QUEUE_CP_ASYNC; queue < QUEUE_MBARRIER && actor >= m->thread_count; queue++)
        if (order->done[queue] && actor == actor_of(m, queue, thread))
            return order->done[queue][thread] >= time;
    return false;
}

bool is_known_in_shared(const struct machine *m, uint32_t thread, uint32_t actor, uint32_t time)
{
    uint32_t first = m->order->first_actor[SHARED_CLOCK];
    return is_known(m, thread, actor, time) ||
           (first && actor < m->thread_count && m->order->of_thread[thread]->time[first + actor] >= time);
}

WIDEST_VECTORS static bool are_all(struct vector_clock *const *clocks, uint32_t count, const struct vector_clock *clock)
{
    uintptr_t differing = 0;
    for (uint32_t i = 0; i < count; i++)
        differing |= (uintptr_t)clocks[i] ^ (uintptr_t)clock;
    return !differing;
}

/* How many threads in a row have the clock of the first. Mostly all have. */
static uint32_t count_alike(const struct machine *m, uint32_t first, uint32_t end)
{
    struct vector_clock *const *clocks = m->order->of_thread;
    if (clocks[end - 1] == clocks[first] && are_all(&clocks[first], end - first, clocks[first]))
        return end - first;
    uint32_t next = first + 1;
    while (next < end && clocks[next] == clocks[first])
        next++;
    return next - first;
}

/* The threads have one clock so far. */
WIDEST_VECTORS static void hand_out(struct machine *m, uint32_t first, uint32_t count, struct vector_clock *clock)
{
    struct vector_clock **clocks = &m->order->of_thread[first], *old = clocks[0];
    for (uint32_t cta = cta_of_thread(m, first); cta <= cta_of_thread(m, first + count - 1); cta++)
        m->order->meetings[cta].is_outdated |= clock != old;
    clock->owners += count;
    old->owners -= count - 1;
    clock_drop(m, &old);
    for (uint32_t i = 0; i < count; i++)
        clocks[i] = clock;
}

static void release_queue(const struct machine *m, uint32_t *times, enum queue queue, struct range span)
{
    const uint32_t *done = m->order->done[queue];
    if (queue != QUEUE_WGMMA) {
        take_later(&times[actor_of(m, queue, span.first)], &done[span.first], span.count);
        return;
    }
    for (uint32_t thread = span.first; thread < span.first + span.count; thread++) {
        uint32_t *time = &times[actor_of(m, queue, thread)];
        *time = *time < done[thread] ? done[thread] : *time;
    }
}

void release_into(struct machine *m, struct vector_clock **into, const struct threads *threads)
{
    struct order_state *order = m->order;
    const struct vector_clock *last = NULL;
    spans_each (span, threads) {
        for (uint32_t at = span.first, end = at + span.count; at < end; at += count_alike(m, at, end)) {
            if (order->of_thread[at] != last)
                clock_join(m, into, order->of_thread[at]);
            last = order->of_thread[at];
        }
    }
    uint32_t *times = own(m, into)->time, now = m->now;
    spans_each (span, threads) {
        for (size_t i = 0; i < span.count; i++)
            times[span.first + i] = now;
        for (unsigned kind = QUEUE_CP_ASYNC; kind < CLOCK_KINDS; kind++)
            if (order->done[kind])
                release_queue(m, times, (enum queue)kind, span);
    }
    spend(m, 2 * (uint64_t)m->warps);
}

void acquire(struct machine *m, const struct threads *threads, struct vector_clock *clock)
{
    struct vector_clock *before = NULL, *after = NULL;
    spans_each (span, threads) {
        for (uint32_t at = span.first, end = at + span.count, count; at < end; at += count) {
            if (m->order->of_thread[at] != before) {
                clock_share(m, &before, m->order->of_thread[at]);
                clock_share(m, &after, before);
                clock_join(m, &after, clock);
            }
            count = count_alike(m, at, end);
            hand_out(m, at, count, after);
        }
    }
    clock_drop(m, &before);
    clock_drop(m, &after);
    spend(m, 2 * (uint64_t)m->warps);
}

void acquire_alone(struct machine *m, uint32_t thread, struct vector_clock *clock)
{
    m->order->meetings[cta_of_thread(m, thread)].is_outdated |= clock != NULL;
    clock_join(m, &m->order->of_thread[thread], clock);
}

static void adopt(struct machine *m, const struct threads *threads, struct vector_clock *clock)
{
    spans_each (span, threads) {
        for (uint32_t at = span.first, end = at + span.count, count; at < end; at += count) {
            count = count_alike(m, at, end);
            hand_out(m, at, count, clock);
        }
    }
    if (threads_count(threads) == volume(m->trial->shape.cta)) {
        struct meeting *meeting = &m->order->meetings[cta_of_thread(m, threads_first(threads))];
        meeting->time = m->now;
        meeting->is_outdated = false;
        clock_share(m, &meeting->clock, clock);
    }
}

void meet(struct machine *m, const struct threads *threads, struct vector_clock *clock)
{
    adopt(m, threads, clock);
    spend(m, 2 * (uint64_t)m->warps);
}

void synchronise(struct machine *m, const struct threads *threads)
{
    struct vector_clock *common = NULL;
    release_into(m, &common, threads);
    adopt(m, threads, common);
    clock_drop(m, &common);
}

static enum queue queue_of_group(enum opcode opcode)
{
    if (opcode == OP_WGMMA_COMMIT_GROUP || opcode == OP_WGMMA_WAIT_GROUP)
        return QUEUE_WGMMA;
    return opcode == OP_CP_ASYNC_BULK_COMMIT_GROUP || opcode == OP_CP_ASYNC_BULK_WAIT_GROUP ? QUEUE_BULK
                                                                                            : QUEUE_CP_ASYNC;
}

/* `wait_group N` ends all but the newest N groups, and leaves alone what is in no group yet. */
void run_async_group(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct order_state *order = m->order;
    enum queue queue = queue_of_group(op_opcode(op));
    if (!order->done[queue])
        return;
    uint32_t *written =
        queue == QUEUE_BULK && !mnemonic_has(op->mnemonic, MOD_READ) ? order->done[QUEUE_BULK_WRITE] : NULL;
    if (!order->commits[queue]) {
        order->commits[queue] = arena_alloc(m->arena, m->thread_count, GROUPS_KEPT * sizeof(uint32_t));
        order->commit_count[queue] = arena_array(m->arena, uint32_t, m->thread_count);
    }
    bool commits = !op->inputs.count, waits = op->inputs.count || op_opcode(op) == OP_CP_ASYNC_WAIT_ALL;
    uint64_t left = number_at(m, op_operand(op, 0), 0);
    left = left < GROUPS_KEPT ? left : GROUPS_KEPT - 1;
    spend(m, 2 * (uint64_t)m->warps);
    threads_each (thread, threads) {
        uint32_t *ring = &order->commits[queue][(size_t)thread * GROUPS_KEPT],
                 *count = &order->commit_count[queue][thread];
        if (commits)
            ring[(*count)++ % GROUPS_KEPT] = m->now;
        uint32_t over = waits && *count > left ? ring[(*count - 1 - left) % GROUPS_KEPT] : 0;
        if (over > order->done[queue][thread])
            order->done[queue][thread] = over;
        if (written && over > written[thread])
            written[thread] = over;
    }
}
