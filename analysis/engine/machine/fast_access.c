#include "analysis/engine/machine/fast_access.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/gathers.h"
#include "analysis/engine/machine/global_access.h"
#include "analysis/engine/machine/postponed.h"
#include "analysis/engine/machine/row_contents.h"

#include <string.h>

/* The threads whose offsets lie from 0 to `last`, as a range of indices. The row does not wrap round. */
static struct range part_within(const struct rows *rows, const struct row *row, int64_t last)
{
    int64_t offset = (int32_t)row_offset(rows, row, 0), stride = row->stride;
    if (stride < 0) {
        offset = last - offset;
        stride = -stride;
    }
    int64_t reach = offset + stride * (row->count - 1);
    if (last < 0 || offset > last || reach < 0)
        return (struct range){0, 0};
    int64_t first = offset < 0 ? (stride - 1 - offset) / stride : 0;
    int64_t end = reach > last ? (last - offset) / stride + 1 : row->count;
    return (struct range){(uint32_t)first, (uint32_t)(end - first)};
}

/* Blames the first of a row's threads outside `part` that is worth it. */
static void blame_strays(struct machine *m, struct visit *visit, const struct rows *rows, const struct row *row,
                         struct range part)
{
    bool is_of_note = is_overrun_of_note(visit, visit->route->region);
    for (uint32_t i = 0; i < row->count && visit->checks_place; i++) {
        uint32_t offset = row_offset(rows, row, i);
        if (i - part.first >= part.count && (is_of_note || (int32_t)offset < 0)) {
            visit->touch.thread = row->thread + i;
            visit->touch.root_offset = sign_extend(offset & bit_mask(RANK_SHIFT), RANK_SHIFT);
            blame_overrun(m, visit, visit->route->region);
        }
    }
}

static void keep_row_inside(struct machine *m, struct visit *visit, struct rows *inside, const struct row *row)
{
    struct range part = part_within(inside, row, (int64_t)visit->route->region->size - visit->touch.size);
    if (part.count)
        append_row(inside, part_of_row(row, part));
    if (part.count < row->count)
        blame_strays(m, visit, inside, row, part);
}

/* The threads that stay within the region. A row that wraps round may come back to it, and is taken apart. */
static struct rows keep_inside(struct machine *m, struct visit *visit, const struct rows *all)
{
    struct rows inside = {m->memory->spare_rows, .shift_by = all->shift_by};
    vec_each (row, all) {
        int64_t reach = (int32_t)row_offset(all, row, 0) + (int64_t)row->stride * (row->count - 1);
        uint32_t count = reach == (int32_t)reach ? row->count : 1;
        for (uint32_t first = 0; first < row->count; first += count) {
            struct row straight = part_of_row(row, (struct range){first, count});
            keep_row_inside(m, visit, &inside, &straight);
        }
    }
    spend(m, all->threads / 16);
    return inside;
}

static bool is_written(const struct area *area, uint32_t offset, uint32_t size)
{
    enum { FEW = 4 };
    const bool *written = &area->written[offset >> area->shift];
    uint32_t count = size >> area->shift;
    if (count > FEW)
        return !memchr(written, false, count);
    while (count && written[count - 1])
        count--;
    return !count;
}

/* False too if the addresses are so far apart that a look at each is cheaper. */
static bool is_extent_written(const struct touch *touch, const struct rows *rows, struct extent extent)
{
    enum { DENSE_ENOUGH = 16 };
    return extent.length < (uint64_t)DENSE_ENOUGH * rows->threads * touch->size &&
           is_written(touch->area, extent.lowest + rows->shift_by, (uint32_t)extent.length + touch->size);
}

/* The first of a row's threads, from `index` on, that touches bytes which are not written; or their count. */
static uint32_t seek_unwritten(const struct touch *touch, const struct rows *rows, const struct row *row,
                               uint32_t index)
{
    const bool *written = touch->area->written;
    uint32_t shift = touch->area->shift, size = touch->size, offset = row_offset(rows, row, index), end = row->count;
    if (!index && is_dense(row, size) && is_written(touch->area, offset, end * size))
        return end;
    for (uint32_t stride = (uint32_t)row->stride; index < end; index++, offset += stride)
        if (size >> shift == 1 ? !written[offset >> shift] : !is_written(touch->area, offset, size))
            break;
    return index;
}

static void check_all_written(struct machine *m, struct visit *visit, const struct rows *rows, struct extent extent)
{
    struct touch *touch = &visit->touch;
    spend(m, 1 + rows->threads / 32);
    if (is_extent_written(touch, rows, extent))
        return;
    vec_each (row, rows) {
        for (uint32_t i = 0; (i = seek_unwritten(touch, rows, row, i)) < row->count; i++) {
            touch->thread = row->thread + i;
            touch->root_offset = touch->offset = row_offset(rows, row, i);
            check_written(m, visit);
            if (visit->has_unwritten)
                return;
        }
    }
}

static bool is_plain(const struct visit *visit)
{
    const struct access *access = visit->touch.access;
    bool is_simple = access->footprint == FOOTPRINT_PLAIN || access->footprint == FOOTPRINT_ROWS;
    return visit->route->region && access->space == SPACE_SHARED && is_simple && !access->extent && !visit->delivery &&
           access->kind != ACCESS_ATOMIC && access->order == ORDER_WEAK && !visit->compares;
}

static bool fast_access_in_cta(struct machine *m, struct visit *visit, const struct threads *threads, uint32_t cta)
{
    struct touch *touch = &visit->touch;
    const struct region *region = visit->route->region;
    struct gather *gather = gather_for(m, visit, threads);
    struct rows rows = gather->rows;
    struct extent extent = gather->extent;
    if (!rows.count)
        return true;
    bool is_clustered = volume(m->trial->shape.cluster) > 1;
    rows.shift_by = (uint32_t)visit->route->offset - region->base - (touch->access->is_generic ? SHARED_WINDOW : 0) -
                    (is_clustered ? cta << RANK_SHIFT : 0);
    bool strays = (extent.lowest + rows.shift_by) + extent.length + touch->size > region->size;
    if (((extent.lowest + rows.shift_by) | extent.differing) & (touch->size - 1) || (strays && is_clustered))
        return false;
    touch->root = region->root;
    if (strays) {
        rows = keep_inside(m, visit, &rows);
        extent = extent_of(&rows);
    }
    if (!rows.count)
        return true;

    struct area *area = touch->area = region_area(m, region, cta);
    uint32_t end = extent.lowest + rows.shift_by + (uint32_t)extent.length + touch->size;
    if (end > area->size)
        grow_area(m, area, end);
    if (visit->checks_unwritten && !area->is_murky && !area->has_unsized_copy &&
        !(visit->origin & FROM_DATA && area->any_written))
        check_all_written(m, visit, &rows, extent);
    if (visit->checks_races) {
        need_shadows(m, area);
        spend(m, 1 + rows.threads * (1 + (touch->size >> area->shift)) / 8);
        gather->hash = gather->hash ? gather->hash : hash_rows(&gather->rows);
        shadow_or_postpone(m, touch, &rows, strays ? hash_rows(&rows) : gather->hash);
    }
    if (visit->wants_results)
        load_rows(m, touch, &rows, visit->unwritten);
    if (touch->access->kind != ACCESS_WRITE)
        return true;
    spend(m, 1 + rows.threads / 16);
    if (!area->any_written || !is_extent_written(touch, &rows, extent))
        mark_rows_written(touch, &rows);
    if (keeps_contents(m, region))
        store_rows(m, touch, &rows);
    return true;
}

bool run_fast_access(struct machine *m, struct visit *visit, const struct threads *threads)
{
    /* An aligned access stays in one sheet and one page only if its size is a power of two. */
    if (visit->touch.size & (visit->touch.size - 1) || visit->touch.size > SHEET_BYTES)
        return false;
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
