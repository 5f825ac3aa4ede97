#include "analysis/engine/machine/shadow.h"

#include <string.h>

/* Copies and products cover long runs of granules that all remember the same, and so all come out the same. */
static inline struct shadow *pass_over_alike(struct shadow *shadow, const struct shadow *last,
                                             const struct shadow *before)
{
    const struct shadow *after = shadow;
    while (shadow < last && memcmp(shadow + 1, before, sizeof *before) == 0)
        *++shadow = *after;
    return shadow;
}

static void read_shadows(struct machine *m, const struct touch *touch, struct shadow *shadow, const struct shadow *last)
{
    const uint32_t *known = m->order->of_thread[touch->thread]->time;
    struct mark read = {m->now, (uint16_t)touch->actor};
    enum queue queue = touch->access->queue;
    bool atomic = is_atomic(touch->access);
    for (; shadow <= last; shadow++) {
        const struct shadow before = *shadow;
        compare_mark(m, touch, known, shadow, &shadow->write);
        compare_mark(m, touch, known, shadow, &shadow->atomic);
        if (queue != QUEUE_NONE && queue != QUEUE_CP_ASYNC) {
            check_proxy_fence(m, touch, shadow, &shadow->write);
            check_proxy_fence(m, touch, shadow, &shadow->atomic);
        }
        /* An atomic read races with fewer writes than a plain one, so it takes the place of none. */
        if (!atomic)
            remember_read(shadow, known, read);
        else if (shadow->reads[0].time <= known[shadow->reads[0].actor])
            shadow->reads[0] = read;
        else if (shadow->reads[1].time <= known[shadow->reads[1].actor] || shadow->reads[1].time == m->now)
            shadow->reads[1] = read;
        shadow = pass_over_alike(shadow, last, &before);
    }
}

static void write_shadows(struct machine *m, const struct touch *touch, struct shadow *shadow,
                          const struct shadow *last)
{
    const uint32_t *known = m->order->of_thread[touch->thread]->time;
    bool atomic = is_atomic(touch->access);
    for (; shadow <= last; shadow++) {
        const struct shadow before = *shadow;
        struct mark write = touch->harm == HARM_REWRITE ? repeat_write(m, touch, shadow)
                                                        : (struct mark){m->now, (uint16_t)touch->actor};
        compare_mark(m, touch, known, shadow, &shadow->write);
        compare_mark(m, touch, known, shadow, &shadow->reads[0]);
        compare_mark(m, touch, known, shadow, &shadow->reads[1]);
        if (!atomic || (m->ctas > 1 && touch->access->space != SPACE_GLOBAL))
            compare_mark(m, touch, known, shadow, &shadow->atomic);
        /* A later store may repeat this one, and so be harmless to it, yet race with the one before. */
        if (touch->harm == HARM_DIFFERENT && !atomic && shadow->write.time > shadow->reads[1].time)
            shadow->reads[1] = shadow->write;
        *(atomic ? &shadow->atomic : &shadow->write) = write;
        if (touch->harm != HARM_REWRITE)
            shadow = pass_over_alike(shadow, last, &before);
    }
}

typedef void shadow_visitor(struct machine *, const struct touch *, struct shadow *first, const struct shadow *last);

static inline void visit_sheets(struct machine *m, struct touch *touch, shadow_visitor *visit)
{
    note_unusual(m, touch);
    for (uint32_t at = touch->offset, end = at + touch->size, stop; at < end; at = stop) {
        stop = at - at % SHEET_BYTES + SHEET_BYTES;
        stop = stop < end ? stop : end;
        unsigned shift = widest_shift(m, touch->area, at | stop);
        touch->sheet = &touch->area->sheets[at / SHEET_BYTES];
        if (!is_fine_enough(touch->sheet, shift))
            refine_sheet(m, touch->area, at, shift);
        visit(m, touch, shadow_in(touch->sheet, at), shadow_in(touch->sheet, stop - 1));
    }
}

void shadow_read(struct machine *m, struct touch *touch)
{
    visit_sheets(m, touch, read_shadows);
}

void shadow_write(struct machine *m, struct touch *touch)
{
    visit_sheets(m, touch, write_shadows);
}
