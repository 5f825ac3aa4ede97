#include "analysis/engine/machine/conflicts.h"

#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/record.h"
#include "analysis/facts/merges.h"

#include <xxhash.h>

struct event {
    const struct access *access;
    origin_set origin;
    bool is_guess;

    /* The last access that raced with it, and a bit for each rank of race. Other threads mostly find the same. */
    uint16_t raced_ranks;
    uint32_t raced_at;
};

struct shadows {
    VEC(struct event) events; /* by time */
    struct map own_writes;    /* by granule and thread, a hash of what the thread stored and another stored again */
    const struct op **signals, **polls;

    /* The last race that was met. The next costs a step only if it is another. */
    uint32_t seen_time, seen_other_time, seen_rank;
    bool seen_across_warps;
};

void begin_access(struct machine *m, const struct access *access, origin_set origin, bool is_guess)
{
    if (!m->shadows)
        m->shadows = arena_new(m->arena, struct shadows);
    m->now++;
    vec_reserve(m->arena, &m->shadows->events, (size_t)m->now + 1);
    m->shadows->events.count = m->now + 1;
    m->shadows->events.items[m->now] = (struct event){access, origin, is_guess};
}

struct last_write last_write_to(const struct machine *m, const struct area *area, uint32_t offset)
{
    const struct sheet *sheet = area->sheets && offset < area->size ? &area->sheets[offset / SHEET_BYTES] : NULL;
    uint32_t time = sheet && sheet->shadows ? shadow_in(sheet, offset)->write.time : 0;
    const struct event *event = time ? &m->shadows->events.items[time] : NULL;
    return event ? (struct last_write){event->access, time, event->origin} : (struct last_write){0};
}

void note_flag(struct machine *m, const struct access *access, uint32_t thread)
{
    struct shadows *shadows = m->shadows;
    if (!shadows->signals) {
        shadows->signals = arena_array(m->arena, const struct op *, m->thread_count);
        shadows->polls = arena_array(m->arena, const struct op *, m->thread_count);
    }
    if (access_writes(access))
        shadows->signals[thread] = access->op;
    if (access->kind != ACCESS_WRITE)
        shadows->polls[thread] = access->op;
}

/* An atomic on a byte or a half is a CAS of its whole word, which starts again if a neighbour is stored meanwhile. */
static bool spares_neighbour(const struct access *swap, const struct access *other)
{
    return swap->op->mnemonic->mode == MODE_CAS && swap->size == sizeof(uint32_t) && other->size < swap->size;
}

/* A `volatile` store is strong, so the model sees no race in it, but it still wipes out the counts that come first. */
static bool may_lose_update(const struct access *update, const struct access *store)
{
    enum mode mode = update->op->mnemonic->mode;
    return update->kind == ACCESS_ATOMIC && mode != MODE_CAS && mode != MODE_EXCH && store->kind == ACCESS_WRITE &&
           store->order == ORDER_VOLATILE;
}

static bool are_morally_strong(const struct access *a, const struct access *b)
{
    return is_atomic(a) && b->order != ORDER_WEAK && !may_lose_update(a, b);
}

static bool is_exempt(const struct machine *m, const struct access *a, const struct access *b, bool same_warp,
                      bool at_once, bool out_of_scope)
{
    if ((!out_of_scope && (are_morally_strong(a, b) || are_morally_strong(b, a))) || spares_neighbour(a, b) ||
        spares_neighbour(b, a))
        return true;
    /* Two threads that copy to one place in one instruction copy the same bytes, in any code that works at all. */
    if (a->queue != QUEUE_NONE || b->queue != QUEUE_NONE)
        return at_once;
    /* A warp-wide access waits for all its threads, and before sm_70 so does every instruction. */
    return same_warp &&
           (is_warp_wide(a) || is_warp_wide(b) || (m->subject->arch < INDEPENDENT_SCHEDULING_ARCH && !at_once));
}

static uint64_t own_write_key(const struct shadow *shadow, uint32_t thread)
{
    return (uint64_t)(uintptr_t)shadow * MAX_THREADS + thread;
}

static uint32_t offset_of(const struct touch *touch, const struct shadow *shadow)
{
    return touch->sheet->start + ((uint32_t)(shadow - touch->sheet->shadows) << touch->sheet->shift);
}

static uint32_t content_hash(const struct touch *touch, const struct shadow *shadow)
{
    return (uint32_t)XXH3_64bits(&touch->area->bytes[offset_of(touch, shadow)], (size_t)1 << touch->area->shift) | 1;
}

static enum harm harm_of(struct machine *m, const struct touch *touch, const struct shadow *shadow,
                         const struct mark *mark)
{
    /* A store among the readers is one whose value another has since replaced. */
    if (mark == &shadow->reads[1] && m->shadows->events.items[mark->time].access->kind == ACCESS_WRITE)
        return HARM_DIFFERENT;
    if (access_writes(touch->access))
        return touch->harm == HARM_REWRITE && mark == &shadow->write ? HARM_SAME_VALUE : touch->harm;
    if (!touch->area->bytes || mark != &shadow->write)
        return HARM_UNKNOWN;
    /* A reader that has itself stored what it reads does not mind who else stores that. */
    if (mark->repeats &&
        map_get(&m->shadows->own_writes, own_write_key(shadow, touch->thread)) == content_hash(touch, shadow))
        return HARM_SAME_VALUE;
    return mark->rewrote ? HARM_REWRITE : HARM_UNKNOWN;
}

static enum fault_kind kind_of_race(const struct access *a, const struct access *b, bool in_shared)
{
    if (!in_shared)
        return FAULT_GLOBAL_RACE;
    return a->queue != QUEUE_NONE || b->queue != QUEUE_NONE ? FAULT_ASYNC_RACE : FAULT_SHARED_RACE;
}

static void describe(struct machine *m, struct fault *fault, const struct touch *touch, const struct shadow *shadow,
                     const struct mark *mark)
{
    uint32_t granule_start = offset_of(touch, shadow);
    const struct shadows *shadows = m->shadows;
    const struct event *other = &shadows->events.items[mark->time];
    fault->op = touch->access->op;
    fault->access = touch->access;
    fault->thread = touch->thread;
    fault->race.time = m->now;
    fault->origin = shadows->events.items[m->now].origin;
    fault->other = other->access->op;
    fault->race.other_access = other->access;
    fault->other_thread = thread_of_actor(m, mark->actor);
    fault->race.other_time = mark->time;
    fault->race.other_origin = other->origin;
    fault->approximation = m->approximation;
    /* Groups of copies are counted back from the newest, so trips that were left out before these cannot matter. */
    fault->race.spans_forced_exit = mark->time <= m->last_forced_exit;
    if (!fault->race.spans_forced_exit && !m->mbarriers)
        fault->approximation &= (approximation_set)~SKIPPED_ARRIVALS;
    fault->race.spans_bypass = mark->time <= m->last_bypass;
    fault->race.is_past_steering = mark->time > m->last_false_step;
    fault->root = touch->root;
    fault->offset = touch->root_offset + (granule_start > touch->offset ? granule_start - touch->offset : 0);
    fault->race.barrier_before = m->last_barrier;
    if (shadows->signals && fault->other_thread != NO_THREAD) {
        fault->race.poll = shadows->polls[touch->thread];
        fault->race.signal = shadows->signals[fault->other_thread];
    }
}

/* A read that came too early is not also a read of something never written. */
static void explain_unwritten(struct machine *m, const struct op *reader)
{
    vec_each (fault, &m->outcome.faults)
        if (fault->kind == FAULT_UNWRITTEN && fault->op == reader)
            fault->undefined.is_explained = true;
}

static bool overlaps(const struct machine *m, const struct fault *fault, enum harm harm)
{
    const struct access *a = fault->access, *b = fault->race.other_access;
    /* A sampled pitch can make any two threads meet, but hardly two in one column, or neighbours in a row. */
    uint32_t width = m->trial->shape.cta.x;
    bool are_aligned = fault->other_thread != NO_THREAD && a == b &&
                       (m->index_in_cta[fault->thread] % width == m->index_in_cta[fault->other_thread] % width ||
                        (fault->thread == 1 && fault->other_thread == 0 && m->trial->shape.cta.y > 1));
    uint32_t plane = width * m->trial->shape.cta.y;
    bool only_planes_differ =
        are_aligned && m->index_in_cta[fault->thread] % plane == m->index_in_cta[fault->other_thread] % plane;
    if (fault->kind != FAULT_SHARED_RACE || a->kind != ACCESS_WRITE || b->kind != ACCESS_WRITE ||
        harm == HARM_SAME_VALUE || fault->origin & (FROM_DATA | FROM_STAND_IN) || (fault->origin && !are_aligned) ||
        !(only_planes_differ || depends_on(m->facts, a->address) & DEPENDS_ON_LANE))
        return false;
    if (a == b && picks_by_index(m->facts, a))
        return false;
    int64_t offset;
    bool differs = !a->data.count || a != b;
    vec_each (data, &a->data)
        differs |= uniformity_of(depends_on(m->facts, *data)) > UNIFORM_IN_BLOCK;
    return differs && value_split_offset(&m->kernel->values, a->address, &offset) ==
                          value_split_offset(&m->kernel->values, b->address, &offset);
}

/* Which instance of a race to keep. Two blocks at a sampled pitch are a poor witness: the grid may not be like that. */
static uint32_t rank_of(enum harm harm, bool across_warps, bool rests_on_grid)
{
    _Static_assert(4 * (HARM_DIFFERENT + 1) <= 16, "an event has a bit for each rank");
    return 4 * (uint32_t)harm + (rests_on_grid ? 0 : 2) + across_warps;
}

/* A product is over only once all four warps have started it, so they are past the loads that come before it. */
static bool is_behind_product(const struct machine *m, uint32_t thread, const struct access *read, struct mark mark)
{
    if (read->kind != ACCESS_READ || read->queue != QUEUE_NONE || !m->order->done[QUEUE_WGMMA] ||
        !is_known(m, thread, actor_of(m, QUEUE_WGMMA, mark.actor), mark.time))
        return false;
    const struct op *op = read->op, *end = m->kernel->ops.items + m->kernel->ops.count;
    while (op < end && op_opcode(op) != OP_WGMMA && op_opcode(op) != OP_WGMMA_COMMIT_GROUP)
        op++;
    return op < end && op_opcode(op) == OP_WGMMA;
}

/* Two accesses that have met at a shadow. */
struct conflict {
    struct event *other;
    uint32_t other_thread;
    bool across_warps, across_ctas;
    enum harm harm;
};

static uint32_t rank_of_conflict(const struct machine *m, const struct conflict *conflict)
{
    return rank_of(conflict->harm, conflict->across_warps,
                   conflict->across_ctas && m->shadows->events.items[m->now].origin & FROM_INPUT);
}

static bool is_in_shared(const struct machine *m, const struct touch *touch)
{
    return region_of_root(&m->subject->layout, touch->root) != NULL;
}

/* Returns whether it is no race after all. A read behind a product is then recorded as such. */
__attribute__((noinline)) static bool excuse(struct machine *m, const struct touch *touch, const struct mark *mark,
                                             const struct conflict *conflict)
{
    bool in_shared = is_in_shared(m, touch);
    const struct access *other = conflict->other->access;
    if ((in_shared ? is_known_in_shared : is_known)(m, touch->thread, mark->actor, mark->time) ||
        (conflict->other->is_guess && access_writes(touch->access)) ||
        (m->shadows->events.items[m->now].is_guess && access_writes(other)))
        return true;
    /* In global memory, `atomic-scope` tells of this. */
    bool out_of_scope =
        in_shared && conflict->across_ctas && (touch->access->scope == SCOPE_BLOCK || other->scope == SCOPE_BLOCK);
    if (is_exempt(m, touch->access, other, !conflict->across_warps, mark->time == m->now, out_of_scope))
        return true;
    if (!in_shared || !is_behind_product(m, touch->thread, other, *mark))
        return false;
    record_fault(m, FAULT_READ_BEHIND_PRODUCT, touch->access->op, touch->thread, other->op, conflict->other_thread);
    return true;
}

__attribute__((noinline)) static void record_conflict(struct machine *m, const struct touch *touch,
                                                      const struct shadow *shadow, const struct mark *mark,
                                                      struct conflict conflict)
{
    /* The copies of an unrolled scatter all meet one another, so one race is kept for each and not for each pair. */
    const struct access *other = conflict.other->access;
    bool is_scatter = m->shadows->events.items[m->now].origin & conflict.other->origin & FROM_DATA &&
                      touch->access->address != other->address;
    struct fault *fault = fault_between(m, kind_of_race(touch->access, other, is_in_shared(m, touch)),
                                        touch->access->op, is_scatter ? NULL : other->op);
    if (fault->thread == NO_THREAD && !touch->area->written[offset_of(touch, shadow) >> touch->area->shift])
        explain_unwritten(m, other->op);
    /* A store that changes what one reader sees is no mere rewrite, whatever it happened to store for another. */
    if (fault->thread != NO_THREAD && !is_between_writes(fault) && conflict.harm >= HARM_REWRITE &&
        fault->race.harm >= HARM_REWRITE)
        conflict.harm = fault->race.harm = conflict.harm > fault->race.harm ? conflict.harm : fault->race.harm;
    if (fault->thread != NO_THREAD &&
        (m->approximation & ~(fault->approximation | SKIPPED_ARRIVALS) ||
         rank_of_conflict(m, &conflict) <= rank_of(fault->race.harm, fault->race.across_warps,
                                                   fault->race.across_ctas && fault->origin & FROM_INPUT)))
        return;
    describe(m, fault, touch, shadow, mark);
    fault->race.is_overlap |= overlaps(m, fault, conflict.harm);
    fault->race.harm = conflict.harm;
    fault->race.across_warps = conflict.across_warps;
    uint32_t width = m->trial->shape.cta.x;
    fault->race.across_rows = conflict.other_thread != NO_THREAD &&
                              m->index_in_cta[conflict.other_thread] / width != m->index_in_cta[touch->thread] / width;
    fault->race.across_ctas = conflict.across_ctas;
}

/* Returns false, and spends nothing, if the race is like the one just before. */
static bool count_if_another(struct machine *m, const struct mark *mark, const struct conflict *conflict)
{
    struct shadows *shadows = m->shadows;
    uint32_t rank = rank_of_conflict(m, conflict);
    if (shadows->seen_time == m->now && shadows->seen_other_time == mark->time && rank <= shadows->seen_rank &&
        conflict->across_warps <= shadows->seen_across_warps)
        return false;
    shadows->seen_time = m->now;
    shadows->seen_other_time = mark->time;
    shadows->seen_rank = rank;
    shadows->seen_across_warps = conflict->across_warps;
    spend(m, 1);
    return true;
}

void examine_conflict(struct machine *m, const struct touch *touch, const struct shadow *shadow,
                      const struct mark *mark)
{
    uint32_t other_thread = mark->actor < m->thread_count ? mark->actor : thread_of_actor(m, mark->actor);
    struct conflict conflict = {
        &m->shadows->events.items[mark->time], other_thread,
        .across_warps = other_thread == NO_THREAD || other_thread / WARP_SIZE != touch->thread / WARP_SIZE,
        .across_ctas = other_thread != NO_THREAD && cta_of_thread(m, other_thread) != cta_of_thread(m, touch->thread),
        .harm = m->program->slice.questions.compared ? harm_of(m, touch, shadow, mark) : HARM_UNKNOWN};
    struct event *other = conflict.other;
    uint32_t rank = rank_of_conflict(m, &conflict), ranks = other->raced_at == m->now ? other->raced_ranks : 0;
    bool is_recorded = ranks >> rank & 1;
    if (!is_recorded && excuse(m, touch, mark, &conflict))
        return;
    if (!count_if_another(m, mark, &conflict) || is_recorded)
        return;
    other->raced_at = m->now;
    other->raced_ranks = (uint16_t)(ranks | 1U << rank);
    record_conflict(m, touch, shadow, mark, conflict);
}

void check_proxy_fence(struct machine *m, const struct touch *touch, const struct shadow *shadow,
                       const struct mark *write)
{
    if (!write->time || write->actor >= m->thread_count || !is_known(m, touch->thread, write->actor, write->time))
        return;
    if (touch->access->space == SPACE_GLOBAL ? is_fenced_for_async_in_global(m, touch->thread, write->time)
                                             : is_fenced_for_async(m, touch->thread, write->actor, write->time))
        return;
    struct fault *fault =
        fault_between(m, FAULT_NO_PROXY_FENCE, touch->access->op, m->shadows->events.items[write->time].access->op);
    if (fault->thread == NO_THREAD)
        describe(m, fault, touch, shadow, write);
}

struct mark repeat_write(struct machine *m, const struct touch *touch, const struct shadow *shadow)
{
    struct mark last = shadow->write;
    if (last.time && last.actor < m->thread_count && last.actor != touch->thread)
        *map_slot(m->arena, &m->shadows->own_writes, own_write_key(shadow, last.actor)) = content_hash(touch, shadow);
    return (struct mark){m->now, (uint16_t)touch->actor, .repeats = true,
                         .rewrote = last.rewrote || is_known(m, touch->thread, last.actor, last.time)};
}
