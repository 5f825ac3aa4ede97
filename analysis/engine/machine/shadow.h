/* Finds races, by comparing each access with the ones that its bytes remember. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H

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
    int64_t area_offset;    /* from the root, for strands */
    uint32_t issued_at;     /* of a copy, whose data is the same in each block that it goes to; else 0 */
    bool is_chosen_by_data; /* then an assignment may only happen to leave everything as it was */
    enum harm harm;         /* of a write: UNKNOWN, REWRITE or DIFFERENT */
};

/* Many threads' parts in an access. An address plus the access's shift is an offset in the area. */
struct strands {
    uint32_t *addresses;
    uint16_t *threads;
    uint32_t count;
};

/*
 * Says which access happens at the present time. A guess is a tensor copy's write to bytes that it may not reach. It
 * races only with reads: if nothing else writes what they read, the copy does.
 */
void begin_access(struct machine *m, const struct access *access, origin_set origin, bool is_guess);

void shadow_read(struct machine *m, struct touch *touch);
void shadow_write(struct machine *m, struct touch *touch);
void shadow_strands(struct machine *m, struct touch *touch, const struct strands *strands, uint32_t shift_by);

struct last_write {
    const struct access *access; /* NULL if none is remembered */
    uint32_t time;
    origin_set origin;
};

struct last_write last_write_to(const struct machine *m, const struct area *area, uint32_t offset);

/* Remembers the thread's last use of a flag, to name it in a race. */
void note_flag(struct machine *m, const struct access *access, uint32_t thread);

#endif
