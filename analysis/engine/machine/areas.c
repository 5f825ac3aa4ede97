#include "analysis/engine/machine/areas.h"

#include <string.h>

enum { FIRST_UNSIZED_BYTES = 8 << 10, WIDEST_ACCESS = 128, PAGES_PER_BOOK = 16 };

/* Neighbouring pages are looked up together. */
struct book {
    uint64_t number;
    struct area *pages[PAGES_PER_BOOK];
};

/* With the arrays that nearly every page needs. */
struct page {
    struct area area;
    struct sheet sheet;
    bool written[];
};

static void *zeroed(struct machine *m, size_t count, size_t size)
{
    spend(m, count * size / 256);
    return arena_zeroed(m->arena, count, size);
}

static void *regrow(struct machine *m, const void *items, size_t count, size_t new_count, size_t size)
{
    return items ? memcpy(zeroed(m, new_count, size), items, count * size) : NULL;
}

static size_t sheets_for(uint32_t size)
{
    return (size + SHEET_BYTES - 1) / SHEET_BYTES;
}

void grow_area(struct machine *m, struct area *area, uint32_t size)
{
    size = (size < 2 * area->size ? 2 * area->size : size + 15) & ~15U;
    size_t before = area->size >> area->shift, after = size >> area->shift;
    area->written = area->written ? regrow(m, area->written, before, after, 1) : zeroed(m, after, 1);
    area->sheets = regrow(m, area->sheets, sheets_for(area->size), sheets_for(size), sizeof *area->sheets);
    area->bytes = regrow(m, area->bytes, area->size, size, 1);
    area->origins = regrow(m, area->origins, before, after, sizeof *area->origins);
    area->undefined = regrow(m, area->undefined, before, after, sizeof *area->undefined);
    area->size = size;
}

void need_shadows(struct machine *m, struct area *area)
{
    if (!area->sheets)
        area->sheets = zeroed(m, sheets_for(area->size), sizeof *area->sheets);
}

void refine_sheet(struct machine *m, struct area *area, uint32_t offset, unsigned shift)
{
    struct sheet *sheet = &area->sheets[offset / SHEET_BYTES], coarse = *sheet;
    /* An area that is smaller than a sheet never grows. */
    uint32_t count = (((area->size < SHEET_BYTES ? area->size : SHEET_BYTES) - 1) >> shift) + 1;
    *sheet = (struct sheet){arena_array(m->arena, struct shadow, count), offset - offset % SHEET_BYTES, shift};
    for (uint32_t i = 0; i < count && coarse.shadows; i++)
        sheet->shadows[i] = *shadow_in(&coarse, i << shift);
}

void need_contents(struct machine *m, struct area *area)
{
    if (area->bytes)
        return;
    area->bytes = zeroed(m, area->size, 1);
    area->origins = zeroed(m, area->size >> area->shift, sizeof *area->origins);
    area->undefined = zeroed(m, area->size >> area->shift, sizeof *area->undefined);
}

struct area *region_area(struct machine *m, const struct region *region, uint32_t owner)
{
    struct area **areas = &m->memory->of_region[region->id];
    if (!*areas)
        *areas = arena_array(m->arena, struct area, region->space == SPACE_LOCAL ? m->thread_count : m->ctas);
    struct area *area = &(*areas)[owner];
    if (!area->size) {
        area->shift = region->cell_shift;
        grow_area(m, area,
                  region->sized                  ? region->size
                  : region->space == SPACE_LOCAL ? WIDEST_ACCESS
                                                 : FIRST_UNSIZED_BYTES);
    }
    return area;
}

static struct book *book_at(struct machine *m, uint64_t number)
{
    struct memory *memory = m->memory;
    uint32_t *index = map_slot(m->arena, &memory->book_numbers, number);
    if (!*index) {
        vec_push(m->arena, &memory->books, arena_new(m->arena, struct book));
        *index = memory->books.count;
        memory->books.items[*index - 1]->number = number;
    }
    return memory->books.items[*index - 1];
}

struct area *global_page(struct machine *m, uint64_t address, unsigned shift)
{
    struct memory *memory = m->memory;
    uint64_t number = address / PAGE_BYTES / PAGES_PER_BOOK;
    if (!memory->last_book || memory->last_book->number != number)
        memory->last_book = book_at(m, number);
    struct area **area = &memory->last_book->pages[address / PAGE_BYTES % PAGES_PER_BOOK];
    if (!*area) {
        struct page *page = arena_zeroed(m->arena, 1, sizeof *page + (PAGE_BYTES >> shift));
        page->area.size = PAGE_BYTES;
        page->area.shift = shift;
        page->area.written = page->written;
        page->area.sheets = &page->sheet;
        *area = &page->area;
    }
    return *area;
}

void make_murky(struct machine *m, const struct region *region)
{
    vec_each (each, &m->subject->layout.regions)
        for (uint32_t cta = 0; cta < m->ctas && each->space == SPACE_SHARED; cta++)
            if (!region || each == region)
                region_area(m, each, cta)->is_murky = true;
}
