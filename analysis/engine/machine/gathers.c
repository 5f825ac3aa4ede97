#include "analysis/engine/machine/gathers.h"

enum { GATHERS_KEPT = 16 };

struct gathers {
    struct gather recent[GATHERS_KEPT];
};

/* Addresses are counted from the first, so that they may wrap round. */
struct extent extent_of(const struct rows *rows)
{
    uint32_t origin = rows->count ? (uint32_t)rows->items[0].address : 0;
    int64_t lowest = 0, highest = 0;
    uint32_t differing = 0;
    vec_each (row, rows) {
        int64_t first = (int32_t)((uint32_t)row->address - origin),
                last = first + (int64_t)row->stride * (row->count - 1);
        lowest = first < lowest ? first : lowest;
        lowest = last < lowest ? last : lowest;
        highest = first > highest ? first : highest;
        highest = last > highest ? last : highest;
        differing |= ((uint32_t)row->address ^ origin) | (uint32_t)row->stride;
    }
    return (struct extent){origin + (uint32_t)lowest, (uint64_t)(highest - lowest), differing};
}

static void fill_gather(struct machine *m, struct gather *gather)
{
    struct threads threads;
    threads_copy(&threads, &gather->threads);
    quads_each (q, &threads)
        threads.quad[q] &= gather->lanes;
    if (gather->for_reading)
        drop_repeats(gather->base->numbers, &threads);
    if (!gather->rows.items)
        gather->rows.items = arena_alloc(m->arena, m->thread_count, sizeof(struct row));
    find_rows(&gather->rows, gather->base->numbers, &threads);
    gather->extent = extent_of(&gather->rows);
    gather->hash = 0;
    spend(m, 1 + m->warps);
}

struct gather *gather_for(struct machine *m, const struct visit *visit, const struct threads *threads)
{
    const struct access *access = visit->touch.access;
    if (!m->memory->gathers)
        m->memory->gathers = arena_new(m->arena, struct gathers);
    struct gather *gather = &m->memory->gathers->recent[(size_t)(visit->base - m->cells) % GATHERS_KEPT];
    uint32_t lanes = access->footprint == FOOTPRINT_ROWS ? (uint32_t)bit_mask(access->rows) : UINT32_MAX;
    bool for_reading = access->kind == ACCESS_READ && !visit->wants_results;
    if (gather->base == visit->base && gather->version == visit->base->version && gather->lanes == lanes &&
        gather->for_reading == for_reading && threads_equal(&gather->threads, threads))
        return gather;
    gather->base = visit->base;
    gather->version = visit->base->version;
    gather->lanes = lanes;
    gather->for_reading = for_reading;
    threads_copy(&gather->threads, threads);
    fill_gather(m, gather);
    return gather;
}
