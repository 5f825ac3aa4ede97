#include "analysis/engine/plan/rooms.h"

void give_back_room(struct rooms *rooms, struct column *room)
{
    if (room->lanes)
        vec_push(rooms->arena, &rooms->free[room->lanes / NARROW_LANES], room->room);
    room->lanes = NO_LANES;
}

void change_room(struct rooms *rooms, struct column *room, enum lanes lanes)
{
    give_back_room(rooms, room);
    size_t size = lanes / NARROW_LANES;
    *room = column_in(rooms->free[size].count ? vec_pop(&rooms->free[size])
                                              : room_for_column(rooms->arena, lanes, rooms->warps),
                      lanes);
}
