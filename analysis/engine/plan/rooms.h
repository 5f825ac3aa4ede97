/* Room for the columns of a run. What one value is done with goes to the next, and so stays in the cache. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_ROOMS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_ROOMS_H

#include "analysis/engine/plan/columns.h"

struct rooms {
    struct arena *arena;
    uint32_t warps;
    VEC(void *) free[WIDE_LANES / NARROW_LANES + 1]; /* by the whole words that a lane takes */
};

/* A room is kept as the widest column that fits it. One without lanes is no room. */
void give_back_room(struct rooms *rooms, struct column *room);
void change_room(struct rooms *rooms, struct column *room, enum lanes lanes);

/* A column in that room, which is changed first if it is too small. A new one is not initialised. */
static inline struct column column_in_room(struct rooms *rooms, struct column *room, enum lanes lanes)
{
    if (room->lanes < lanes)
        change_room(rooms, room, lanes);
    return column_in(room->room, lanes);
}

#endif
