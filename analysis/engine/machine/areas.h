/* The simulated memory. An area is one block's copy of a shared region, one thread's of a local one, or a global page.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_AREAS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_AREAS_H

#include "analysis/engine/machine/cells.h"

enum { PAGE_BYTES = 64, SHEET_BYTES = 512 };

/* An access that is remembered. Time 0 is none. */
struct mark {
    uint32_t time;
    uint16_t actor;
    bool repeats; /* of a write: it left the bytes as they were */
    bool rewrote; /* and they were so in every schedule */
};

/* Two readers are enough to show a race with any later writer, if they are of two warps where that is possible. */
struct shadow {
    struct mark write, atomic, reads[2];
};

/*
 * The shadows of SHEET_BYTES of an area, made on first use. They are eight times as large as the words that they stand
 * for, and do not fit in a cache. So each stands for as many bytes as all accesses to the sheet have taken together.
 */
struct sheet {
    struct shadow *shadows;
    uint32_t start;
    unsigned shift;
};

/* It is kept in granules as wide as its narrowest access. The arrays are made on first use. */
struct area {
    uint32_t size; /* in bytes, so far */
    unsigned shift;
    bool any_written;
    bool is_murky;         /* something was written to it, but nobody knows where */
    bool has_unsized_copy; /* so bytes that seem unwritten may not be */
    bool *written;
    struct sheet *sheets;
    struct interval *interval; /* see postponed.h */
    uint32_t last_unusual;     /* the time of the last access that was shadowed thread by thread, or met another */
    uint8_t *bytes;
    origin_set *origins, stored_origins; /* the second has all that any word may have, besides those made up */
    undefined_id *undefined;
};

struct memory {
    struct area **of_region; /* for each, an area per block or per thread */
    struct map book_numbers;
    VEC(struct book *) books;
    struct book *last_book; /* which the next thread is likely to want too */
    struct map flag_numbers;
    VEC(struct flag *) flags;
    uint32_t cancellations; /* asked for so far, by `clusterlaunchcontrol.try_cancel` */
    struct gathers *gathers;
    struct row *spare_rows;         /* room for a row for each thread */
    struct access_history *history; /* by access */
};

struct area *region_area(struct machine *m, const struct region *region, uint32_t owner);
struct area *global_page(struct machine *m, uint64_t address, unsigned shift);

/* Makes the area at least `size` bytes long. */
void grow_area(struct machine *m, struct area *area, uint32_t size);

void need_shadows(struct machine *m, struct area *area);

/* Makes the sheet at an offset, or splits its shadows, so that none stands for more than `1 << shift` bytes. */
void refine_sheet(struct machine *m, struct area *area, uint32_t offset, unsigned shift);

static inline bool is_fine_enough(const struct sheet *sheet, unsigned shift)
{
    return sheet->shadows && sheet->shift <= shift;
}

static inline struct shadow *shadow_in(const struct sheet *sheet, uint32_t offset)
{
    return &sheet->shadows[offset % SHEET_BYTES >> sheet->shift];
}

void need_contents(struct machine *m, struct area *area);

static inline bool keeps_contents(const struct machine *m, const struct region *region)
{
    return m->program->slice.keeps_values[region->id] ||
           (m->program->slice.questions.follows_undefined && region->space == SPACE_SHARED);
}

/* Of one region, or of all shared memory if it is NULL. */
void make_murky(struct machine *m, const struct region *region);

#endif
