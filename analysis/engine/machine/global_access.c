#include "analysis/engine/machine/global_access.h"

#include "analysis/engine/machine/contents.h"

static bool is_plain(const struct visit *visit)
{
    const struct access *access = visit->touch.access;
    return access->footprint == FOOTPRINT_PLAIN && !access->extent && access->queue == QUEUE_NONE &&
           access->kind != ACCESS_ATOMIC && access->order == ORDER_WEAK && access->size <= PAGE_BYTES &&
           visit->checks_races && !visit->compares && !(visit->variable && visit->variable->size);
}

static bool are_all_in_order(const struct visit *visit, const uint64_t *bases, const struct threads *threads)
{
    uint64_t low_bits = 0;
    bool has_null = false;
    threads_each(thread, threads)
    {
        uint64_t address = (bases[thread] + visit->offset) & visit->mask;
        low_bits |= address;
        has_null |= address < LOWEST_GLOBAL;
    }
    return !has_null && !(low_bits & (visit->touch.size - 1));
}

/* The strands' addresses are offsets in the page. */
static void touch_page(struct machine *m, struct visit *visit, uint64_t start, const struct strands *strands)
{
    struct touch *touch = &visit->touch;
    struct area *page = touch->area = global_page(m, start, visit->page_shift);
    bool reads = touch->access->kind == ACCESS_READ;
    touch->area_offset = (int64_t)(start - number_at(m, touch->root, strands->threads[0]));
    need_shadows(m, page);
    shadow_strands(m, touch, strands, 0);
    if (visit->wants_results)
        need_contents(m, page);
    for (uint32_t i = 0; i < strands->count && (reads ? visit->wants_results : page->bytes != NULL); i++) {
        touch->thread = strands->threads[i];
        touch->offset = strands->addresses[i];
        if (reads)
            load_contents(m, touch, true, 0);
        else
            store_contents(m, touch);
    }
    if (!reads)
        mark_strands_written(touch, *strands, 0);
}

static void touch_pages(struct machine *m, struct visit *visit, const uint64_t *bases, uint32_t warp, uint32_t lanes)
{
    uint32_t offsets[WARP_SIZE];
    uint16_t owners[WARP_SIZE];
    struct strands strands = {offsets, owners, 0};
    uint64_t start = 0;
    bits_each (thread, warp, lanes) {
        uint64_t address = (bases[thread] + visit->offset) & visit->mask;
        if (strands.count && address - start >= PAGE_BYTES) {
            touch_page(m, visit, start, &strands);
            strands.count = 0;
        }
        start = address - address % PAGE_BYTES;
        offsets[strands.count] = (uint32_t)(address % PAGE_BYTES);
        owners[strands.count++] = (uint16_t)thread;
    }
    touch_page(m, visit, start, &strands);
    spend(m, STEPS_PER_WARP);
}

bool run_global_access(struct machine *m, struct visit *visit, const struct threads *threads)
{
    const uint64_t *bases = is_plain(visit) ? cell_spread(m, visit->base, 0) : NULL;
    if (!bases || !are_all_in_order(visit, bases, threads))
        return false;
    visit->touch.root = visit->touch.access->root;
    visit->touch.harm = HARM_UNKNOWN;
    for (uint32_t w = 0; w < threads->warps; w++)
        if (threads->warp[w])
            touch_pages(m, visit, bases, w, threads->warp[w]);
    return true;
}
