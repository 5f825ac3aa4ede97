/* What the marks in the shadows stand for, and whether two accesses that meet there are a race. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_CONFLICTS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_CONFLICTS_H

#include "analysis/engine/machine/areas.h"
#include "analysis/engine/machine/clocks.h"

/* One thread's part in an access. */
struct touch {
    const struct access *access;
    uint32_t thread, actor;
    struct area *area;
    const struct sheet *sheet; /* whose turn it is */
    uint32_t offset, size;     /* in the area */
    value_id root;
    int64_t root_offset;
    int64_t area_offset;    /* from the root, for rows */
    uint32_t issued_at;     /* of a copy, whose data is the same in each block that it goes to; else 0 */
    bool is_chosen_by_data; /* then an assignment may only happen to leave everything as it was */
    enum harm harm;         /* of a write: UNKNOWN, REWRITE or DIFFERENT */
};

/*
 * Says which access happens at the present time. A guess is a tensor copy's write to bytes that it may not reach. It
 * races only with reads: if nothing else writes what they read, the copy does.
 */
void begin_access(struct machine *m, const struct access *access, origin_set origin, bool is_guess);

/* The mark is one of the shadow's, and the thread's clock does not cover it. */
void examine_conflict(struct machine *m, const struct touch *touch, const struct shadow *shadow,
                      const struct mark *mark);

/* For a read through the async proxy. */
void check_proxy_fence(struct machine *m, const struct touch *touch, const struct shadow *shadow,
                       const struct mark *write);

/* The mark of a write that leaves the bytes as they were. It hides the last writer, who is remembered apart. */
struct mark repeat_write(struct machine *m, const struct touch *touch, const struct shadow *shadow);

struct last_write {
    const struct access *access; /* NULL if none is remembered */
    uint32_t time;
    origin_set origin;
};

struct last_write last_write_to(const struct machine *m, const struct area *area, uint32_t offset);

/* Remembers the thread's last use of a flag, to name it in a race. */
void note_flag(struct machine *m, const struct access *access, uint32_t thread);

static inline bool is_atomic(const struct access *access)
{
    return access->kind == ACCESS_ATOMIC || (access_is_strong(access) && access->order != ORDER_VOLATILE);
}

static inline bool is_warp_wide(const struct access *access)
{
    return access->footprint == FOOTPRINT_ROWS || access->footprint == FOOTPRINT_TILE;
}

#endif
