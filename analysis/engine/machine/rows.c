#include "analysis/engine/machine/rows.h"

static inline void append(struct rows *rows, struct row row)
{
    struct row *last = rows->count ? &rows->items[rows->count - 1] : NULL;
    rows->threads += row.count;
    if (last && last->thread + last->count == row.thread && last->stride == row.stride &&
        row_address(last, last->count) == row.address)
        last->count += row.count;
    else
        rows->items[rows->count++] = row;
}

void append_row(struct rows *rows, struct row row)
{
    append(rows, row);
}

/* The lanes after which the next two do not go on in step. This looks past the warp, into the room's spare lanes. */
ALWAYS_INLINE uint32_t find_bends(struct column warp)
{
    uint32_t bends = 0;
    for (uint32_t i = 0; i < WARP_SIZE; i++) {
        uint64_t bend = column_at(warp, i) - 2 * column_at(warp, i + 1) + column_at(warp, i + 2);
        bends |= (uint32_t)(warp.lanes == NARROW_LANES ? (uint32_t)bend != 0 : bend != 0) << i;
    }
    return bends;
}

ALWAYS_INLINE void add_warp(struct rows *rows, struct column warp, uint32_t first_thread, uint64_t lanes)
{
    uint64_t bends = warp.lanes ? find_bends(warp) : 0;
    /* A row ends at a lane that is its last, or else at the lane after a bend. */
    uint64_t last_lanes = lanes & ~(lanes >> 1);
    while (lanes) {
        uint32_t first = (uint32_t)__builtin_ctzll(lanes);
        uint32_t count = 1 + (uint32_t)__builtin_ctzll(last_lanes >> first | bends >> first << 1);
        uint64_t address = column_at(warp, first), step = count > 1 ? column_at(warp, first + 1) - address : 0;
        int32_t stride = (int32_t)step;
        if (warp.lanes == WIDE_LANES && (uint64_t)(int64_t)stride != step)
            count = 1;
        append(rows, (struct row){address, count > 1 ? stride : 0, (uint16_t)(first_thread + first), (uint16_t)count});
        lanes &= UINT64_MAX << (first + count);
    }
}

WIDEST_VECTORS void find_rows(struct rows *rows, struct column addresses, const struct threads *threads)
{
    struct rows found = {rows->items};
    for (uint32_t w = 0; w < threads->warps; w++) {
        struct column warp = column_from_warp(addresses, w);
        if (!threads->warp[w])
            continue;
        if (warp.lanes == NARROW_LANES)
            add_warp(&found, column_in(warp.room, NARROW_LANES), w * WARP_SIZE, threads->warp[w]);
        else if (warp.lanes == WIDE_LANES)
            add_warp(&found, column_in(warp.room, WIDE_LANES), w * WARP_SIZE, threads->warp[w]);
        else if (!warp.lanes)
            add_warp(&found, uniform_column(warp.same), w * WARP_SIZE, threads->warp[w]);
        else
            bits_each (thread, w, threads->warp[w])
                append(&found, (struct row){column_at(addresses, thread), 0, (uint16_t)thread, 1});
    }
    *rows = found;
}

uint64_t hash_rows(const struct rows *rows)
{
    uint64_t hash = 0;
    vec_each (row, rows)
        hash += scramble(scramble(pair_key((uint32_t)row->address, (uint32_t)row->stride)) +
                         pair_key(row->thread, row->count));
    return hash;
}

/* The lanes from the third on that have the address of the two before. */
ALWAYS_INLINE uint32_t find_repeats(struct column warp)
{
    uint32_t like_next = 0;
    for (uint32_t i = 0; i < WARP_SIZE; i++)
        like_next |= (uint32_t)(column_at(warp, i) == column_at(warp, i + 1)) << i;
    return like_next << 1 & like_next << 2;
}

WIDEST_VECTORS void drop_repeats(struct column addresses, struct threads *threads)
{
    for (uint32_t w = 0; w < threads->warps; w++) {
        struct column warp = column_from_warp(addresses, w);
        /* Only whole warps that start with such a run are worth the search. */
        if (threads->warp[w] != UINT32_MAX || column_at(warp, 0) != column_at(warp, 1) ||
            column_at(warp, 1) != column_at(warp, 2))
            continue;
        threads->warp[w] &= ~(warp.lanes == NARROW_LANES ? find_repeats(column_in(warp.room, NARROW_LANES))
                              : warp.lanes == WIDE_LANES ? find_repeats(column_in(warp.room, WIDE_LANES))
                                                         : find_repeats(warp));
    }
}
