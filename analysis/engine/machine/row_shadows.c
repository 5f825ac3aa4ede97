#include "analysis/engine/machine/row_shadows.h"

#include <stdlib.h>

/* Threads of a row that stay in one sheet. */
struct stripe {
    struct shadow *shadow; /* the first of the first thread */
    ptrdiff_t step;        /* from one thread's to the next's */
    uint32_t width;        /* how many each has */
    uint32_t thread, end;
};

/* The threads of the row from `index` on, as far as they make one. */
ALWAYS_INLINE struct stripe find_stripe(struct machine *m, struct area *area, uint32_t size, unsigned widest,
                                        const struct rows *rows, const struct row *row, uint32_t index)
{
    uint32_t offset = row_offset(rows, row, index), count = row->count - index;
    const struct sheet *sheet = &area->sheets[offset / SHEET_BYTES];
    if (!is_fine_enough(sheet, widest))
        refine_sheet(m, area, offset, widest);
    uint32_t distance = (uint32_t)llabs(row->stride), within = offset % SHEET_BYTES;
    uint32_t room = row->stride < 0 ? within : SHEET_BYTES - 1 - within;
    if (distance & ((1U << sheet->shift) - 1))
        count = 1;
    else if ((uint64_t)distance * (count - 1) > room)
        count = 1 + room / distance;
    return (struct stripe){shadow_in(sheet, offset), row->stride >> sheet->shift, ((size - 1) >> sheet->shift) + 1,
                           row->thread + index, row->thread + index + count};
}

/* What is the same for all threads of an access. */
struct sweep {
    struct vector_clock *const *clocks;
    uint32_t time, first_actor;
    uint32_t peers; /* the bits in which a writer may differ from a reader and still not race with it */
};

static inline bool is_unknown(const struct mark *mark, const uint32_t *known, uint32_t actor, uint32_t peers)
{
    return mark->time > known[mark->actor] && (mark->actor ^ actor) > peers;
}

ALWAYS_INLINE bool may_race(bool reads, const struct shadow *shadow, const uint32_t *known, uint32_t thread,
                            uint32_t peers)
{
    if (is_unknown(&shadow->write, known, thread, reads ? peers : 0) ||
        (shadow->atomic.time && is_unknown(&shadow->atomic, known, thread, 0)))
        return true;
    return !reads &&
           (is_unknown(&shadow->reads[0], known, thread, 0) || is_unknown(&shadow->reads[1], known, thread, 0));
}

ALWAYS_INLINE void leave_mark(bool reads, struct shadow *shadow, const uint32_t *known, struct mark mark)
{
    if (reads)
        remember_read(shadow, known, mark);
    else
        shadow->write = mark;
}

/*
 * Marks a stripe as far as nothing in it may race, and returns the shadow at which something does, or NULL. This makes
 * no call, so that all it needs stays in registers.
 */
ALWAYS_INLINE struct shadow *mark_until_conflict(bool reads, uint32_t width, struct sweep sweep, struct stripe *stripe)
{
    struct shadow *first = stripe->shadow;
    ptrdiff_t step = stripe->step;
    for (size_t thread = stripe->thread, end = stripe->end; thread != end; thread++, first += step) {
        const uint32_t *known = sweep.clocks[thread]->time;
        struct shadow *shadow = first;
        do {
            if (__builtin_expect(may_race(reads, shadow, known, (uint32_t)thread, sweep.peers), false)) {
                stripe->shadow = first;
                stripe->thread = (uint32_t)thread;
                return shadow;
            }
            leave_mark(reads, shadow, known, (struct mark){sweep.time, (uint16_t)(sweep.first_actor + thread)});
        } while (++shadow != first + width);
    }
    return NULL;
}

__attribute__((noinline)) static struct shadow *read_until_conflict(const struct sweep *sweep, struct stripe *stripe)
{
    return stripe->width == 1 ? mark_until_conflict(true, 1, *sweep, stripe)
                              : mark_until_conflict(true, stripe->width, *sweep, stripe);
}

__attribute__((noinline)) static struct shadow *write_until_conflict(const struct sweep *sweep, struct stripe *stripe)
{
    return stripe->width == 1 ? mark_until_conflict(false, 1, *sweep, stripe)
                              : mark_until_conflict(false, stripe->width, *sweep, stripe);
}

/* The rest of a stripe, from a shadow with a conflict on. Where one thread has met another, most do. */
static void mark_with_care(struct machine *m, struct touch *touch, const struct sweep *sweep, struct stripe stripe,
                           struct shadow *shadow, int32_t stride)
{
    bool reads = touch->access->kind == ACCESS_READ;
    touch->sheet = &touch->area->sheets[touch->offset / SHEET_BYTES];
    note_unusual(m, touch);
    for (touch->thread = stripe.thread; touch->thread != stripe.end; touch->thread++) {
        const uint32_t *known = sweep->clocks[touch->thread]->time;
        touch->root_offset = touch->area_offset + touch->offset;
        for (; shadow != stripe.shadow + stripe.width; shadow++) {
            compare_mark(m, touch, known, shadow, &shadow->write);
            for (size_t i = 0; i < COUNT_OF(shadow->reads) && !reads; i++)
                compare_mark(m, touch, known, shadow, &shadow->reads[i]);
            compare_mark(m, touch, known, shadow, &shadow->atomic);
            leave_mark(reads, shadow, known,
                       (struct mark){sweep->time, (uint16_t)(sweep->first_actor + touch->thread)});
        }
        shadow = stripe.shadow += stripe.step;
        touch->offset += (uint32_t)stride;
    }
}

void shadow_rows(struct machine *m, struct touch *touch, const struct rows *rows)
{
    bool reads = touch->access->kind == ACCESS_READ;
    bool in_step = is_warp_wide(touch->access) || m->subject->arch < INDEPENDENT_SCHEDULING_ARCH;
    struct sweep sweep = {m->order->of_thread, m->now, m->order->first_actor[touch->access->queue],
                          in_step ? WARP_SIZE - 1 : 0};
    unsigned widest = widest_shift(m, touch->area, touch->size);
    vec_each (row, rows) {
        for (uint32_t index = 0; index < row->count;) {
            struct stripe stripe = find_stripe(m, touch->area, touch->size, widest, rows, row, index);
            struct shadow *conflict =
                reads ? read_until_conflict(&sweep, &stripe) : write_until_conflict(&sweep, &stripe);
            if (conflict) {
                touch->offset = row_offset(rows, row, stripe.thread - row->thread);
                mark_with_care(m, touch, &sweep, stripe, conflict, row->stride);
            }
            index = stripe.end - row->thread;
        }
    }
}

ALWAYS_INLINE void mark_stripe(bool reads, uint32_t width, struct stripe stripe, uint32_t time, const uint32_t *known)
{
    for (uint32_t thread = stripe.thread; thread != stripe.end; thread++, stripe.shadow += stripe.step)
        for (uint32_t i = 0; i < width; i++)
            leave_mark(reads, &stripe.shadow[i], known, (struct mark){time, (uint16_t)thread});
}

void leave_marks(struct machine *m, struct area *area, const struct burst *burst, const struct rows *rows,
                 const struct vector_clock *clock)
{
    unsigned widest = widest_shift(m, area, burst->size);
    vec_each (row, rows) {
        for (uint32_t index = 0; index < row->count;) {
            struct stripe stripe = find_stripe(m, area, burst->size, widest, rows, row, index);
            /* The usual width, as a constant, gets a loop of its own. */
            if (stripe.width != 1)
                mark_stripe(burst->reads, stripe.width, stripe, burst->time, clock->time);
            else
                mark_stripe(burst->reads, 1, stripe, burst->time, clock->time);
            index = stripe.end - row->thread;
        }
    }
}
