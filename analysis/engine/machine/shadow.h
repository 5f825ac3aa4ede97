/* Finds races, by comparing each access with the ones that its bytes remember. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H

#include "analysis/engine/machine/conflicts.h"

void shadow_read(struct machine *m, struct touch *touch);
void shadow_write(struct machine *m, struct touch *touch);

static inline void compare_mark(struct machine *m, const struct touch *touch, const uint32_t *known,
                                const struct shadow *shadow, const struct mark *mark)
{
    if (mark->time > known[mark->actor] && mark->actor != touch->thread)
        examine_conflict(m, touch, shadow, mark);
}

static inline void remember_read(struct shadow *shadow, const uint32_t *known, struct mark read)
{
    const struct mark *latest = &shadow->reads[0], *older = &shadow->reads[1];
    if (latest->time > known[latest->actor] && latest->actor != read.actor &&
        ((latest->actor ^ read.actor) >= WARP_SIZE || older->time <= known[older->actor] ||
         (older->actor ^ read.actor) < WARP_SIZE))
        shadow->reads[1] = *latest;
    shadow->reads[0] = read;
}

/* The widest shadows that have edges at all the given offsets. Stored values are compared granule by granule. */
static inline unsigned widest_shift(const struct machine *m, const struct area *area, uint32_t edges)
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

#endif
