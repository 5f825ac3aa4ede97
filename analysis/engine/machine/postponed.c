#include "analysis/engine/machine/postponed.h"

#include <string.h>

enum { MOST_STRANDS = 1 << 16, BURSTS_LOOKED_BACK = 4 };

struct postponed_burst {
    uint64_t hash;
    uint32_t first, count; /* of its strands */
    struct burst burst;
};

/* What has happened to an area since the last meeting of its block. */
struct interval {
    uint32_t cta, start;
    uint64_t hash; /* of its accesses so far, in their order */
    bool has_write;
    bool has_marks; /* then nothing more is postponed */
    VEC(struct postponed_burst) postponed;
    VEC(uint32_t) addresses;
    VEC(uint16_t) threads;
};

/* A proxy fence, an mbarrier or a stored value is judged by marks from before the last barrier too. */
static bool may_forget_marks(const struct machine *m)
{
    return !m->order->first_actor[PROXY_CLOCK] && !m->kernel->uses[OP_MBARRIER_INIT] &&
           !m->program->slice.questions.compared && volume(m->trial->shape.cluster) == 1;
}

static void update_interval(const struct machine *m, struct interval *interval)
{
    uint32_t start = m->order->meetings[interval->cta].time;
    if (interval->start == start)
        return;
    interval->start = start;
    interval->hash = 0;
    interval->has_write = interval->has_marks = false;
    interval->postponed.count = interval->addresses.count = interval->threads.count = 0;
}

void catch_up(struct machine *m, struct area *area)
{
    struct interval *interval = area->interval;
    if (!interval)
        return;
    update_interval(m, interval);
    vec_each (each, &interval->postponed) {
        struct strands strands = {&interval->addresses.items[each->first], &interval->threads.items[each->first],
                                  each->count};
        leave_marks(m, area, &each->burst, &strands, m->order->meetings[interval->cta].clock);
    }
    interval->postponed.count = 0;
    interval->has_marks = true;
}

/* The copies of an unrolled access have the same strands. Returns where they start. */
static uint32_t keep_strands(struct machine *m, struct interval *interval, const struct strands *strands, uint64_t hash)
{
    for (uint32_t age = 1; age <= interval->postponed.count && age <= BURSTS_LOOKED_BACK; age++)
        if (interval->postponed.items[interval->postponed.count - age].hash == hash)
            return interval->postponed.items[interval->postponed.count - age].first;
    uint32_t first = interval->addresses.count, end = first + strands->count;
    vec_reserve(m->arena, &interval->addresses, end);
    vec_reserve(m->arena, &interval->threads, end);
    memcpy(&interval->addresses.items[first], strands->addresses, strands->count * sizeof *strands->addresses);
    memcpy(&interval->threads.items[first], strands->threads, strands->count * sizeof *strands->threads);
    interval->addresses.count = interval->threads.count = end;
    return first;
}

static struct interval *interval_of(struct machine *m, struct area *area, uint32_t cta)
{
    if (!area->interval) {
        area->interval = arena_new(m->arena, struct interval);
        area->interval->cta = cta;
    }
    update_interval(m, area->interval);
    return area->interval;
}

/*
 * An interval is remembered only if no two threads met in it although nothing ordered them, so that it is free of races
 * wherever it comes again.
 */
void shadow_or_postpone(struct machine *m, struct touch *touch, const struct strands *strands, uint64_t hash,
                        uint32_t shift_by)
{
    struct area *area = touch->area;
    const struct access *access = touch->access;
    uint32_t cta = cta_of_thread(m, strands->threads[0]);
    if (access->queue != QUEUE_NONE)
        area->last_unusual = UINT32_MAX; /* a copy may outlast any barrier */
    if (!may_forget_marks(m) || area->last_unusual > m->order->meetings[cta].time || !knows_only_meeting(m, cta)) {
        catch_up(m, area);
        shadow_strands(m, touch, strands, shift_by);
        return;
    }

    struct interval *interval = interval_of(m, area, cta);
    struct burst burst = {m->now, shift_by, touch->size, access->kind == ACCESS_READ};
    uint32_t manner = touch->size << 2 | (uint32_t)is_warp_wide(access) << 1 | burst.reads;
    interval->hash = scramble(scramble(interval->hash + pair_key(shift_by, manner)) + hash);
    interval->has_write |= !burst.reads;
    struct map *race_free = m->subject->race_free_intervals;
    bool is_race_free = !interval->has_write || map_get(race_free, interval->hash);
    if (is_race_free && !interval->has_marks && interval->addresses.count < MOST_STRANDS) {
        uint32_t first = keep_strands(m, interval, strands, hash);
        vec_push(m->arena, &interval->postponed, (struct postponed_burst){hash, first, strands->count, burst});
        return;
    }
    catch_up(m, area);
    shadow_strands(m, touch, strands, shift_by);
    if (!is_race_free && area->last_unusual < m->now)
        *map_slot(m->kernel->arena, race_free, interval->hash) = true;
}
