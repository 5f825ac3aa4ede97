#include "analysis/engine/plan/columns.h"

#include <string.h>

void *room_for_column(struct arena *arena, enum lanes lanes, uint32_t warps)
{
    if (lanes == BIT_LANES)
        return arena_alloc(arena, warps + 1, sizeof(uint32_t));
    char *room = arena_alloc(arena, warps * bytes_per_warp(lanes) + SPARE_LANES * sizeof(uint64_t) + CACHE_LINE, 1);
    return room + -(uintptr_t)room % CACHE_LINE;
}

/* With the kinds of lanes as constants, each pair of them gets a loop of its own. */
ALWAYS_INLINE void convert_warp(enum lanes to_lanes, void *restrict to, enum lanes lanes, struct column from)
{
    uint32_t mask = lanes == BIT_LANES ? *from.masks : 0, packed = 0;
    for (uint32_t i = 0; i < WARP_SIZE; i++) {
        uint64_t number = lanes == BIT_LANES ? mask >> i & 1 : column_at((struct column){lanes, {from.same}}, i);
        if (to_lanes == BIT_LANES)
            packed |= ((uint32_t)number & 1) << i;
        else
            column_put(column_in(to, to_lanes), i, number);
    }
    if (to_lanes == BIT_LANES)
        *(uint32_t *)to = packed;
}

ALWAYS_INLINE void convert(enum lanes lanes, struct column to, struct column from, uint32_t warps)
{
    for (uint32_t w = 0; w < warps; w++) {
        void *room = column_from_warp(to, w).room;
        struct column source = column_from_warp(from, w);
        switch (from.lanes) {
        case NO_LANES: convert_warp(lanes, room, NO_LANES, source); break;
        case BIT_LANES: convert_warp(lanes, room, BIT_LANES, source); break;
        case NARROW_LANES: convert_warp(lanes, room, NARROW_LANES, source); break;
        case WIDE_LANES: convert_warp(lanes, room, WIDE_LANES, source); break;
        }
    }
}

WIDEST_VECTORS void copy_column(struct column to, struct column from, uint32_t warps)
{
    if (to.lanes == from.lanes)
        memcpy(to.room, from.room, warps * bytes_per_warp(to.lanes));
    else if (to.lanes == BIT_LANES && !from.lanes)
        memset(to.masks, from.same & 1 ? UINT8_MAX : 0, warps * sizeof *to.masks);
    else if (to.lanes == BIT_LANES)
        convert(BIT_LANES, to, from, warps);
    else if (to.lanes == NARROW_LANES)
        convert(NARROW_LANES, to, from, warps);
    else
        convert(WIDE_LANES, to, from, warps);
}

ALWAYS_INLINE void blend_narrow(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask)
{
    for (uint32_t i = 0; i < WARP_SIZE; i++)
        to[i] ^= (to[i] ^ from[i]) & (0 - (mask >> i & 1));
}

ALWAYS_INLINE void blend_wide(uint64_t *restrict to, const uint64_t *restrict from, uint64_t mask)
{
    for (uint64_t i = 0; i < WARP_SIZE; i++)
        to[i] ^= (to[i] ^ from[i]) & (0 - (mask >> i & 1));
}

WIDEST_VECTORS void copy_lanes(struct column to, struct column from, const uint32_t *masks, uint32_t warps)
{
    union warp_room spare;
    struct column source = from.lanes ? from : column_as(to.lanes, from, 1, &spare);
    for (uint32_t w = 0; w < warps; w++) {
        if (!masks[w])
            continue;
        struct column target = column_from_warp(to, w);
        source = from.lanes ? column_as(to.lanes, column_from_warp(from, w), 1, &spare) : source;
        if (to.lanes == BIT_LANES)
            *target.masks ^= (*target.masks ^ *source.masks) & masks[w];
        else if (to.lanes == NARROW_LANES)
            blend_narrow(target.narrow, source.narrow, masks[w]);
        else
            blend_wide(target.wide, source.wide, masks[w]);
    }
}

uint32_t lanes_other_than(struct column column, uint32_t warp, uint64_t number)
{
    if (!column.lanes)
        return column.same != number ? UINT32_MAX : 0;
    uint32_t others = 0;
    for (uint32_t i = 0; i < WARP_SIZE; i++)
        others |= (uint32_t)(column_at(column, warp * WARP_SIZE + i) != number) << i;
    return others;
}
