#include "analysis/engine/machine/postponed.h"

#include <string.h>

enum { MOST_ROWS = 1 << 15 };

struct postponed_burst {
    struct range rows;
    uint32_t shift_by;
    struct burst burst;
};

/* What has happened to an area since the last meeting of its block. */
struct interval {
    uint32_t cta, start;
    uint64_t hash; /* of its accesses so far, in their order */
    bool has_write;
    bool has_marks; /* then nothing more is postponed */
    VEC(struct postponed_burst) postponed;
    VEC(struct row) rows;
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
    interval->postponed.count = interval->rows.count = 0;
}

void catch_up(struct machine *m, struct area *area)
{
    struct interval *interval = area->interval;
    if (!interval)
        return;
    update_interval(m, interval);
    vec_each (each, &interval->postponed) {
        struct rows rows = {&interval->rows.items[each->rows.first], each->rows.count, .shift_by = each->shift_by};
        leave_marks(m, area, &each->burst, &rows, m->order->meetings[interval->cta].clock);
    }
    interval->postponed.count = 0;
    interval->has_marks = true;
}

static void postpone(struct machine *m, struct interval *interval, struct burst burst, const struct rows *rows)
{
    struct range kept = {interval->rows.count, rows->count};
    vec_reserve(m->arena, &interval->rows, kept.first + kept.count);
    memcpy(&interval->rows.items[kept.first], rows->items, kept.count * sizeof *rows->items);
    interval->rows.count += kept.count;
    vec_push(m->arena, &interval->postponed, (struct postponed_burst){kept, rows->shift_by, burst});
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
void shadow_or_postpone(struct machine *m, struct touch *touch, const struct rows *rows, uint64_t hash)
{
    struct area *area = touch->area;
    const struct access *access = touch->access;
    uint32_t cta = cta_of_thread(m, rows->items[0].thread);
    if (access->queue != QUEUE_NONE)
        area->last_unusual = UINT32_MAX; /* a copy may outlast any barrier */
    if (!may_forget_marks(m) || area->last_unusual > m->order->meetings[cta].time || !knows_only_meeting(m, cta)) {
        catch_up(m, area);
        shadow_rows(m, touch, rows);
        return;
    }

    struct interval *interval = interval_of(m, area, cta);
    struct burst burst = {m->now, touch->size, access->kind == ACCESS_READ};
    uint32_t manner = touch->size << 2 | (uint32_t)is_warp_wide(access) << 1 | burst.reads;
    interval->hash = scramble(scramble(interval->hash + pair_key(rows->shift_by, manner)) + hash);
    interval->has_write |= !burst.reads;
    struct map *race_free = m->subject->race_free_intervals;
    bool is_race_free = !interval->has_write || map_get(race_free, interval->hash);
    if (is_race_free && !interval->has_marks && interval->rows.count < MOST_ROWS) {
        postpone(m, interval, burst, rows);
        return;
    }
    catch_up(m, area);
    shadow_rows(m, touch, rows);
    if (!is_race_free && area->last_unusual < m->now)
        *map_slot(m->kernel->arena, race_free, interval->hash) = true;
}
