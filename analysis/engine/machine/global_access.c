#include "analysis/engine/machine/global_access.h"

#include "analysis/engine/machine/contents.h"
#include "analysis/engine/machine/row_contents.h"
#include "analysis/engine/machine/row_shadows.h"

#include <string.h>

static bool is_plain(const struct visit *visit)
{
    const struct access *access = visit->touch.access;
    return access->footprint == FOOTPRINT_PLAIN && !access->extent && access->queue == QUEUE_NONE &&
           access->kind != ACCESS_ATOMIC && access->order == ORDER_WEAK && access->size <= PAGE_BYTES &&
           visit->checks_races && !visit->compares && !(visit->route->variable && visit->route->variable->size);
}

/* Adds the access's offset. Returns whether all addresses are then aligned, and none is null or wraps round. */
static bool place_rows(const struct visit *visit, struct rows *rows)
{
    bool are_in_order = true;
    vec_each (row, rows) {
        row->address = (row->address + visit->route->offset) & visit->route->mask;
        uint64_t last = row_address(row, row->count - 1U), lowest = row->stride < 0 ? last : row->address;
        uint64_t highest = row->stride < 0 ? row->address : last;
        are_in_order &= LOWEST_GLOBAL <= lowest && lowest <= highest && highest <= visit->route->mask &&
                        !((row->address | (uint32_t)row->stride) & (visit->touch.size - 1));
    }
    return are_in_order;
}

static bool has_written(const struct area *page)
{
    return memchr(page->written, true, PAGE_BYTES >> page->shift) != NULL;
}

static void touch_page(struct machine *m, struct visit *visit, struct row part)
{
    struct touch *touch = &visit->touch;
    uint64_t start = part.address - part.address % PAGE_BYTES;
    struct rows rows = {&part, 1, part.count, 0 - (uint32_t)start};
    struct area *page = touch->area = global_page(m, start, visit->route->page_shift);
    bool reads = touch->access->kind == ACCESS_READ;
    touch->area_offset = (int64_t)(start - number_at(m, touch->root, part.thread));
    shadow_rows(m, touch, &rows);
    if (visit->wants_results)
        need_contents(m, page);
    /* What a load finds in a page that nothing has written has been drawn already. */
    bool moves_words = reads ? visit->wants_results && has_written(page) : page->bytes != NULL;
    for (uint32_t i = 0; i < part.count && moves_words; i++) {
        touch->thread = part.thread + i;
        touch->offset = row_offset(&rows, &part, i);
        if (reads)
            load_contents(m, touch, true, 0);
        else
            store_contents(m, touch);
    }
    if (!reads)
        mark_rows_written(touch, &rows);
}

static void touch_pages(struct machine *m, struct visit *visit, const struct row *row)
{
    for (uint32_t first = 0, end; first < row->count; first = end) {
        uint64_t address = row_address(row, first);
        for (end = first + 1; end < row->count && (row_address(row, end) ^ address) < PAGE_BYTES;)
            end++;
        touch_page(m, visit, part_of_row(row, (struct range){first, end - first}));
    }
}

bool run_global_access(struct machine *m, struct visit *visit, const struct threads *threads)
{
    struct rows rows = {m->memory->spare_rows};
    if (!is_plain(visit))
        return false;
    find_rows(&rows, visit->base->numbers, threads);
    if (!place_rows(visit, &rows))
        return false;
    visit->touch.root = visit->touch.access->root;
    visit->touch.harm = HARM_UNKNOWN;
    vec_each (row, &rows)
        touch_pages(m, visit, row);
    for (uint32_t w = 0; w < threads->warps; w++)
        spend(m, threads->warp[w] ? STEPS_PER_WARP : 0);
    return true;
}
