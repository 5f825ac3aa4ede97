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

static inline void note_unusual(const struct machine *m, const struct touch *touch)
{
    uint32_t *unusual = &touch->area->last_unusual;
    *unusual = touch->access->queue == QUEUE_NONE && *unusual != UINT32_MAX ? m->now : UINT32_MAX;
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

/* Stays in a sheet for as long as a row does. */
struct cursor {
    struct shadow *shadows;
    uint32_t start, shift;
    uint32_t count; /* of the shadows that one thread's access covers */
};

static struct cursor enter_sheet(struct machine *m, struct area *area, uint32_t offset, uint32_t size)
{
    const struct sheet *sheet = &area->sheets[offset / SHEET_BYTES];
    unsigned shift = widest_shift(m, area, size);
    if (!is_fine_enough(sheet, shift))
        refine_sheet(m, area, offset, shift);
    return (struct cursor){sheet->shadows, sheet->start, sheet->shift, ((size - 1) >> sheet->shift) + 1};
}

static const struct cursor in_no_sheet = {.start = UINT32_MAX / 2};

ALWAYS_INLINE struct shadow *move_to(struct machine *m, struct cursor *cursor, struct area *area, uint32_t offset,
                                     uint32_t size)
{
    if (__builtin_expect(offset - cursor->start >= SHEET_BYTES, false))
        *cursor = enter_sheet(m, area, offset, size);
    return &cursor->shadows[(offset - cursor->start) >> cursor->shift];
}

/* `peers` are the bits in which another actor may differ and still not race. */
static inline bool is_unknown(struct mark mark, const uint32_t *known, uint32_t actor, uint32_t peers)
{
    return mark.time > known[mark.actor] && (mark.actor ^ actor) > peers;
}

static inline bool may_race(const struct shadow *shadow, const uint32_t *known, uint32_t actor, uint32_t peers)
{
    return is_unknown(shadow->write, known, actor, peers) ||
           (shadow->atomic.time && is_unknown(shadow->atomic, known, actor, 0));
}

__attribute__((noinline)) static void examine_marks(struct machine *m, struct touch *touch, uint32_t thread,
                                                    uint32_t offset, const struct shadow *shadow)
{
    const uint32_t *known = m->order->of_thread[thread]->time;
    touch->thread = thread;
    touch->offset = offset;
    touch->root_offset = touch->area_offset + offset;
    touch->sheet = &touch->area->sheets[offset / SHEET_BYTES];
    note_unusual(m, touch);
    compare(m, touch, known, shadow, &shadow->write);
    for (size_t i = 0; i < COUNT_OF(shadow->reads) && touch->access->kind != ACCESS_READ; i++)
        compare(m, touch, known, shadow, &shadow->reads[i]);
    compare(m, touch, known, shadow, &shadow->atomic);
}

ALWAYS_INLINE void sweep(bool reads, struct machine *m, struct touch *touch, const struct rows *rows)
{
    bool in_step = is_warp_wide(touch->access) || m->subject->arch < INDEPENDENT_SCHEDULING_ARCH;
    uint32_t peers = in_step ? WARP_SIZE - 1 : 0, now = m->now,
             first_actor = m->order->first_actor[touch->access->queue];
    struct vector_clock *const *clocks = m->order->of_thread;
    struct cursor cursor = in_no_sheet;
    vec_each (row, rows) {
        uint32_t offset = row_offset(rows, row, 0), stride = (uint32_t)row->stride;
        for (uint32_t thread = row->thread, end = thread + row->count; thread < end; thread++, offset += stride) {
            const uint32_t *known = clocks[thread]->time;
            struct mark mark = {now, (uint16_t)(first_actor + thread)};
            struct shadow *shadow = move_to(m, &cursor, touch->area, offset, touch->size);
            const struct shadow *last = shadow + cursor.count;
            do {
                bool is_suspect = reads ? may_race(shadow, known, mark.actor, peers)
                                        : may_race(shadow, known, thread, 0) ||
                                              is_unknown(shadow->reads[0], known, thread, 0) ||
                                              is_unknown(shadow->reads[1], known, thread, 0);
                if (__builtin_expect(is_suspect, false))
                    examine_marks(m, touch, thread, offset, shadow);
                if (reads)
                    remember_read(shadow, known, mark);
                else
                    shadow->write = mark;
            } while (++shadow != last);
        }
    }
}

void shadow_rows(struct machine *m, struct touch *touch, const struct rows *rows)
{
    if (touch->access->kind == ACCESS_READ)
        sweep(true, m, touch, rows);
    else
        sweep(false, m, touch, rows);
}

void leave_marks(struct machine *m, struct area *area, const struct burst *burst, const struct rows *rows,
                 const struct vector_clock *clock)
{
    struct cursor cursor = in_no_sheet;
    struct burst own = *burst;
    vec_each (row, rows) {
        uint32_t offset = row_offset(rows, row, 0), stride = (uint32_t)row->stride;
        for (uint32_t thread = row->thread, end = thread + row->count; thread < end; thread++, offset += stride) {
            struct mark mark = {own.time, (uint16_t)thread};
            struct shadow *shadow = move_to(m, &cursor, area, offset, own.size);
            for (const struct shadow *last = shadow + cursor.count; shadow != last; shadow++) {
                if (own.reads)
                    remember_read(shadow, clock->time, mark);
                else
                    shadow->write = mark;
            }
        }
    }
}
