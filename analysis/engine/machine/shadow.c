#include "analysis/engine/machine/shadow.h"

#include <string.h>

static inline void compare(struct machine *m, const struct touch *touch, const uint32_t *known,
                           const struct shadow *shadow, const struct mark *mark)
{
    if (mark->time > known[mark->actor] && mark->actor != touch->thread)
        examine_conflict(m, touch, shadow, mark);
}

static inline void remember_read(struct shadow *shadow, const uint32_t *known, struct mark read)
{
    struct mark latest = shadow->reads[0], older = shadow->reads[1];
    bool older_matters = older.time > known[older.actor] && older.actor / WARP_SIZE != read.actor / WARP_SIZE;
    if (latest.actor != read.actor && latest.time > known[latest.actor] &&
        (latest.actor / WARP_SIZE != read.actor / WARP_SIZE || !older_matters))
        shadow->reads[1] = latest;
    shadow->reads[0] = read;
}

/* Copies and products cover long runs of granules that all remember the same, and so all come out the same. */
static inline struct shadow *pass_over_alike(struct shadow *shadow, const struct shadow *last,
                                             const struct shadow *before)
{
    const struct shadow after = *shadow;
    while (shadow < last && memcmp(shadow + 1, before, sizeof *before) == 0)
        *++shadow = after;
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
        compare(m, touch, known, shadow, &shadow->write);
        compare(m, touch, known, shadow, &shadow->atomic);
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
        compare(m, touch, known, shadow, &shadow->write);
        compare(m, touch, known, shadow, &shadow->reads[0]);
        compare(m, touch, known, shadow, &shadow->reads[1]);
        if (!atomic || (m->ctas > 1 && touch->access->space != SPACE_GLOBAL))
            compare(m, touch, known, shadow, &shadow->atomic);
        /* A later store may repeat this one, and so be harmless to it, yet race with the one before. */
        if (touch->harm == HARM_DIFFERENT && !atomic && shadow->write.time > shadow->reads[1].time)
            shadow->reads[1] = shadow->write;
        *(atomic ? &shadow->atomic : &shadow->write) = write;
        if (touch->harm != HARM_REWRITE)
            shadow = pass_over_alike(shadow, last, &before);
    }
}

/* The widest shadows that have edges at all the given offsets. Stored values are compared granule by granule. */
static unsigned widest_shift(const struct machine *m, const struct area *area, uint32_t edges)
{
    enum { WIDEST_SHADOW = 128 };
    unsigned shift = (unsigned)__builtin_ctz(edges | WIDEST_SHADOW);
    return shift < area->shift || m->program->slice.questions.compared ? area->shift : shift;
}

typedef void shadow_visitor(struct machine *, const struct touch *, struct shadow *first, const struct shadow *last);

static inline void visit_sheets(struct machine *m, struct touch *touch, shadow_visitor *visit)
{
    uint32_t *unusual = &touch->area->last_unusual;
    *unusual = touch->access->queue == QUEUE_NONE && *unusual != UINT32_MAX ? m->now : UINT32_MAX;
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

/* What the threads of a burst have in common. */
struct batch {
    struct strands strands;
    const struct sheet *sheets;
    struct vector_clock *const *clocks;
    uint32_t shift_by, shift, size;
    uint32_t time, first_actor;
    uint32_t peers; /* the bits in which another thread may differ and still not race with a reader */
};

static inline bool is_unknown(struct mark mark, const uint32_t *known, uint32_t thread, uint32_t peers)
{
    return __builtin_expect(mark.time > known[mark.actor], false) && (mark.actor ^ thread) > peers;
}

/*
 * These make no call, so that all they need stays in registers. They return the first strand that may race, or whose
 * sheet is too coarse.
 */

__attribute__((noinline)) static uint32_t read_until_conflict(const struct batch *shared, uint32_t first)
{
    const struct batch batch = *shared;
    for (uint32_t i = first; i < batch.strands.count; i++) {
        uint32_t thread = batch.strands.threads[i], offset = batch.strands.addresses[i] + batch.shift_by;
        const struct sheet *sheet = &batch.sheets[offset / SHEET_BYTES];
        if (!is_fine_enough(sheet, batch.shift))
            return i;
        uint32_t left = ((batch.size - 1) >> sheet->shift) + 1;
        const uint32_t *known = batch.clocks[thread]->time;
        struct mark read = {batch.time, (uint16_t)(batch.first_actor + thread)};
        struct shadow *shadow = shadow_in(sheet, offset);
        do {
            if (is_unknown(shadow->write, known, read.actor, batch.peers) ||
                (shadow->atomic.time && shadow->atomic.time > known[shadow->atomic.actor]))
                return i;
            remember_read(shadow++, known, read);
        } while (--left);
    }
    return batch.strands.count;
}

__attribute__((noinline)) static uint32_t write_until_conflict(const struct batch *shared, uint32_t first)
{
    const struct batch batch = *shared;
    for (uint32_t i = first; i < batch.strands.count; i++) {
        uint32_t thread = batch.strands.threads[i], offset = batch.strands.addresses[i] + batch.shift_by;
        const struct sheet *sheet = &batch.sheets[offset / SHEET_BYTES];
        if (!is_fine_enough(sheet, batch.shift))
            return i;
        uint32_t left = ((batch.size - 1) >> sheet->shift) + 1;
        const uint32_t *known = batch.clocks[thread]->time;
        struct mark write = {batch.time, (uint16_t)(batch.first_actor + thread)};
        struct shadow *shadow = shadow_in(sheet, offset);
        for (const struct shadow *each = shadow; each != shadow + left; each++)
            if (is_unknown(each->write, known, thread, 0) ||
                (each->atomic.time && is_unknown(each->atomic, known, thread, 0)) ||
                is_unknown(each->reads[0], known, thread, 0) || is_unknown(each->reads[1], known, thread, 0))
                return i;
        do
            shadow++->write = write;
        while (--left);
    }
    return batch.strands.count;
}

void shadow_strands(struct machine *m, struct touch *touch, const struct strands *strands, uint32_t shift_by)
{
    bool reads = touch->access->kind == ACCESS_READ;
    bool in_step = is_warp_wide(touch->access) || m->subject->arch < INDEPENDENT_SCHEDULING_ARCH;
    struct batch batch = {.strands = *strands,
                          .sheets = touch->area->sheets,
                          .clocks = m->order->of_thread,
                          .shift_by = shift_by,
                          .shift = widest_shift(m, touch->area, touch->size),
                          .size = touch->size,
                          .time = m->now,
                          .first_actor = actor_of(m, touch->access->queue, 0),
                          .peers = in_step ? WARP_SIZE - 1 : 0};
    for (uint32_t i = 0; (i = (reads ? read_until_conflict : write_until_conflict)(&batch, i)) < strands->count;) {
        touch->offset = strands->addresses[i] + shift_by;
        if (!is_fine_enough(&batch.sheets[touch->offset / SHEET_BYTES], batch.shift)) {
            refine_sheet(m, touch->area, touch->offset, batch.shift);
            continue;
        }
        touch->thread = strands->threads[i++];
        touch->actor = batch.first_actor + touch->thread;
        touch->root_offset = touch->area_offset + touch->offset;
        (reads ? shadow_read : shadow_write)(m, touch);
    }
}

void leave_marks(struct machine *m, struct area *area, const struct burst *burst, const struct strands *strands,
                 const struct vector_clock *clock)
{
    unsigned shift = widest_shift(m, area, burst->size);
    for (uint32_t i = 0; i < strands->count; i++) {
        uint32_t offset = strands->addresses[i] + burst->shift_by;
        const struct sheet *sheet = &area->sheets[offset / SHEET_BYTES];
        if (!is_fine_enough(sheet, shift))
            refine_sheet(m, area, offset, shift);
        struct mark mark = {burst->time, strands->threads[i]};
        for (struct shadow *each = shadow_in(sheet, offset), *last = shadow_in(sheet, offset + burst->size - 1);
             each <= last; each++) {
            if (burst->reads)
                remember_read(each, clock->time, mark);
            else
                each->write = mark;
        }
    }
}
