#include "analysis/engine/machine/fast_access.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/contents.h"
#include "analysis/engine/machine/global_access.h"
#include "analysis/engine/machine/postponed.h"
#include "analysis/engine/plan/columns.h"

#include <string.h>

enum { GATHERS_KEPT = 16 };

struct span {
    uint32_t lowest, highest;
};

static inline void widen_span(struct span *span, uint32_t address)
{
    span->lowest = address < span->lowest ? address : span->lowest;
    span->highest = address > span->highest ? address : span->highest;
}

/* The base addresses of some threads of one block. */
struct gather {
    const struct cell *base;
    uint32_t version, rows;
    bool for_reading; /* then threads that repeat their neighbours' address are left out */
    struct threads threads;
    struct strands strands;
    struct span span;
    uint64_t hash;      /* of the strands; 0 until it is asked for */
    uint32_t differing; /* the bits in which any two addresses differ */
};

struct gathers {
    struct gather recent[GATHERS_KEPT];
    struct strands inside; /* room for what is left of one that strays */
};

static struct strands room_for_strands(struct machine *m)
{
    return (struct strands){arena_alloc(m->arena, m->thread_count, sizeof(uint32_t)),
                            arena_alloc(m->arena, m->thread_count, sizeof(uint16_t)), 0};
}

static bool is_gather_of(const struct gather *gather, const struct gather *wanted, const struct threads *threads)
{
    return gather->base == wanted->base && gather->version == wanted->version && gather->rows == wanted->rows &&
           gather->for_reading == wanted->for_reading &&
           memcmp(gather->threads.warp, threads->warp, threads->warps * sizeof threads->warp[0]) == 0;
}

/* Two threads are kept of each run that reads one address: enough to show a race with any writer. */
static uint32_t drop_repeats(struct strands *strands, uint32_t first, uint32_t end)
{
    uint32_t count = first + 2;
    for (uint32_t i = count; i < end; i++) {
        uint32_t address = strands->addresses[i];
        strands->threads[count] = strands->threads[i];
        strands->addresses[count] = address;
        count += (address != strands->addresses[count - 1]) | (address != strands->addresses[count - 2]);
    }
    return count;
}

WIDEST_VECTORS static void fill_gather(struct gather *gather, const uint64_t *bases, const struct threads *threads)
{
    uint32_t *addresses = gather->strands.addresses;
    uint16_t *owners = gather->strands.threads;
    uint32_t count = 0, row_mask = (uint32_t)bit_mask(gather->rows);
    for (uint32_t w = 0; w < threads->warps; w++) {
        uint32_t bits = threads->warp[w] & row_mask, first = count;
        if (bits != UINT32_MAX) {
            bits_each (thread, w, bits) {
                addresses[count] = (uint32_t)bases[thread];
                owners[count++] = (uint16_t)thread;
            }
            continue;
        }
        const uint64_t *from = &bases[(size_t)w * WARP_SIZE];
        for (size_t i = 0; i < WARP_SIZE; i++) {
            addresses[first + i] = (uint32_t)from[i];
            owners[first + i] = (uint16_t)((size_t)w * WARP_SIZE + i);
        }
        bool repeats = gather->for_reading && from[0] == from[1] && from[1] == from[2];
        count = repeats ? drop_repeats(&gather->strands, first, first + WARP_SIZE) : first + WARP_SIZE;
    }
    struct span span = {UINT32_MAX, 0};
    uint32_t differing = 0;
    for (uint32_t i = 0; i < count; i++) {
        widen_span(&span, addresses[i]);
        differing |= addresses[i] ^ addresses[0];
    }
    gather->strands.count = count;
    gather->span = span;
    gather->differing = differing;
    gather->hash = 0;
}

WIDEST_VECTORS static uint64_t hash_strands(const struct strands *strands)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < strands->count; i++)
        hash += scramble(pair_key(strands->addresses[i], strands->threads[i] + 1U));
    return hash;
}

static struct gather *gather_for(struct machine *m, const struct visit *visit, const struct threads *threads)
{
    const struct access *access = visit->touch.access;
    if (!m->memory->gathers) {
        m->memory->gathers = arena_new(m->arena, struct gathers);
        m->memory->gathers->inside = room_for_strands(m);
    }
    struct gather *gather = &m->memory->gathers->recent[(size_t)(visit->base - m->cells) % GATHERS_KEPT];
    struct gather wanted;
    wanted.base = visit->base;
    wanted.version = visit->base->version;
    wanted.rows = access->footprint == FOOTPRINT_ROWS ? access->rows : WARP_SIZE;
    wanted.for_reading = access->kind == ACCESS_READ && !visit->wants_results;
    if (is_gather_of(gather, &wanted, threads))
        return gather;

    if (!gather->strands.addresses)
        gather->strands = room_for_strands(m);
    gather->base = wanted.base;
    gather->version = wanted.version;
    gather->rows = wanted.rows;
    gather->for_reading = wanted.for_reading;
    threads_copy(&gather->threads, threads);
    fill_gather(gather, cell_spread(m, visit->base, 0), threads);
    spend(m, 1 + m->warps);
    return gather;
}

/* The strands that stay within the region. The first that does not is blamed. */
static struct strands keep_inside(struct machine *m, struct visit *visit, struct strands all, uint32_t shift_by,
                                  struct span *span)
{
    const struct region *region = visit->region;
    struct strands inside = m->memory->gathers->inside;
    *span = (struct span){UINT32_MAX, 0};
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t offset = all.addresses[i] + shift_by;
        if ((uint64_t)offset + visit->touch.size <= region->size) {
            inside.addresses[inside.count] = all.addresses[i];
            inside.threads[inside.count++] = all.threads[i];
            widen_span(span, offset);
        } else if (visit->checks_place && (is_overrun_of_note(visit, region) || (int32_t)offset < 0)) {
            visit->touch.thread = all.threads[i];
            visit->touch.root_offset = sign_extend(offset & bit_mask(RANK_SHIFT), RANK_SHIFT);
            blame_overrun(m, visit, region);
        }
    }
    spend(m, all.count / 16);
    return inside;
}

/* False too if the strands are so far apart that a look at each is cheaper. */
static bool is_span_written(const struct touch *touch, struct strands strands, struct span span)
{
    enum { DENSE_ENOUGH = 16 };
    const struct area *area = touch->area;
    uint32_t first = span.lowest >> area->shift, end = (span.highest + touch->size) >> area->shift;
    return end - first <= DENSE_ENOUGH * strands.count * (touch->size >> area->shift) &&
           !memchr(&area->written[first], 0, end - first);
}

static void check_all_written(struct machine *m, struct visit *visit, struct strands strands, uint32_t shift_by,
                              struct span span)
{
    struct touch *touch = &visit->touch;
    const struct area *area = touch->area;
    uint32_t granules = touch->size >> area->shift;
    spend(m, 1 + strands.count / 32);
    if (is_span_written(touch, strands, span))
        return;
    for (uint32_t i = 0; i < strands.count; i++) {
        uint32_t offset = strands.addresses[i] + shift_by;
        for (uint32_t granule = 0; granule < granules; granule++) {
            if (!area->written[(offset >> area->shift) + granule]) {
                touch->thread = strands.threads[i];
                touch->root_offset = touch->offset = offset;
                check_written(m, visit);
                if (visit->has_unwritten)
                    return;
                break;
            }
        }
    }
}

static bool is_plain(const struct visit *visit)
{
    const struct access *access = visit->touch.access;
    bool is_simple = access->footprint == FOOTPRINT_PLAIN || access->footprint == FOOTPRINT_ROWS;
    return visit->region && access->space == SPACE_SHARED && is_simple && !access->extent && !visit->delivery &&
           access->kind != ACCESS_ATOMIC && access->order == ORDER_WEAK && !visit->compares;
}

static bool fast_access_in_cta(struct machine *m, struct visit *visit, const struct threads *threads, uint32_t cta)
{
    struct touch *touch = &visit->touch;
    const struct region *region = visit->region;
    struct gather *gather = gather_for(m, visit, threads);
    struct strands strands = gather->strands;
    if (!strands.count)
        return true;
    bool is_clustered = volume(m->trial->shape.cluster) > 1;
    uint32_t shift_by = (uint32_t)visit->offset - region->base - (touch->access->is_generic ? SHARED_WINDOW : 0) -
                        (is_clustered ? cta << RANK_SHIFT : 0);
    struct span span = {gather->span.lowest + shift_by, gather->span.highest + shift_by};
    bool strays = span.lowest > span.highest || (uint64_t)span.highest + touch->size > region->size;
    if ((span.lowest | gather->differing) & (touch->size - 1) || (strays && is_clustered))
        return false;
    touch->root = region->root;
    if (strays)
        strands = keep_inside(m, visit, strands, shift_by, &span);
    if (!strands.count)
        return true;

    struct area *area = touch->area = region_area(m, region, cta);
    if (span.highest + touch->size > area->size)
        grow_area(m, area, span.highest + touch->size);
    if (visit->checks_unwritten && !area->is_murky && !area->has_unsized_copy &&
        !(visit->origin & FROM_DATA && area->any_written))
        check_all_written(m, visit, strands, shift_by, span);
    if (visit->checks_races) {
        need_shadows(m, area);
        spend(m, 1 + strands.count * (1 + (touch->size >> area->shift)) / 8);
        gather->hash = gather->hash ? gather->hash : hash_strands(&gather->strands);
        shadow_or_postpone(m, touch, &strands, strays ? hash_strands(&strands) : gather->hash, shift_by);
    }
    if (visit->wants_results)
        load_strands(m, touch, &strands, shift_by, visit->unwritten);
    if (touch->access->kind != ACCESS_WRITE)
        return true;
    spend(m, 1 + strands.count / 16);
    if (!area->any_written || !is_span_written(touch, strands, span))
        mark_strands_written(touch, strands, shift_by);
    if (keeps_contents(m, region))
        store_strands(m, touch, &strands, shift_by);
    return true;
}

bool run_fast_access(struct machine *m, struct visit *visit, const struct threads *threads)
{
    if (visit->touch.access->space == SPACE_GLOBAL)
        return run_global_access(m, visit, threads);
    if (!is_plain(visit))
        return false;
    visit->touch.harm = HARM_UNKNOWN;
    if (m->ctas == 1)
        return fast_access_in_cta(m, visit, threads, 0);
    for (uint32_t cta = 0; cta < m->ctas; cta++) {
        struct threads own = threads_of_cta(m, threads, cta);
        if (!fast_access_in_cta(m, visit, &own, cta))
            run_slow_access(m, visit, &own);
    }
    return true;
}
