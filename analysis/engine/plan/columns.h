/* A value in many threads at once, in the narrowest lanes that hold it. Loops over them are written to vectorise. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_COLUMNS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_COLUMNS_H

#include "analysis/launch/launch.h"

/* For a loop over threads: compiles it also for wider vectors, and picks at start-up. ThreadSanitizer starts too late.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDEST_VECTORS
#endif

/* For the body of such a loop, which is of use only where its arguments are constants. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

enum { CACHE_LINE = 64, SPARE_LANES = 2 };

/* Each is the number of bits that a thread takes. */
enum __attribute__((packed)) lanes { NO_LANES = 0, BIT_LANES = 1, NARROW_LANES = 32, WIDE_LANES = 64 };

struct column {
    enum lanes lanes;
    union {
        uint64_t same; /* without lanes, all threads share this number */
        void *room;
        uint32_t *masks; /* one for each warp */
        uint32_t *narrow;
        uint64_t *wide;
    };
};

/* Room for one warp. */
union warp_room {
    _Alignas(CACHE_LINE) uint32_t narrow[WARP_SIZE];
    uint64_t wide[WARP_SIZE];
};

static inline enum lanes lanes_for(unsigned bits)
{
    return bits == 1 ? BIT_LANES : bits <= NARROW_LANES ? NARROW_LANES : WIDE_LANES;
}

static inline struct column uniform_column(uint64_t number)
{
    return (struct column){NO_LANES, {.same = number}};
}

static inline struct column column_in(void *room, enum lanes lanes)
{
    return (struct column){lanes, {.room = room}};
}

static inline size_t bytes_per_warp(enum lanes lanes)
{
    return (size_t)lanes * WARP_SIZE / 8;
}

static inline struct column column_from_warp(struct column column, uint32_t warp)
{
    return column.lanes ? column_in((char *)column.room + warp * bytes_per_warp(column.lanes), column.lanes) : column;
}

static inline uint64_t column_at(struct column column, uint32_t thread)
{
    switch (column.lanes) {
    case NO_LANES: return column.same;
    case BIT_LANES: return column.masks[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
    case NARROW_LANES: return column.narrow[thread];
    default: return column.wide[thread];
    }
}

/* The column has lanes, and the number is cut down to them. */
static inline void column_put(struct column column, uint32_t thread, uint64_t number)
{
    if (column.lanes == BIT_LANES)
        column.masks[thread / WARP_SIZE] ^= (uint32_t)((column_at(column, thread) ^ number) & 1) << thread % WARP_SIZE;
    else if (column.lanes == NARROW_LANES)
        column.narrow[thread] = (uint32_t)number;
    else
        column.wide[thread] = number;
}

/* It is not initialised. SPARE_LANES more may be read, and whole words are aligned for the widest vectors. */
void *room_for_column(struct arena *arena, enum lanes lanes, uint32_t warps);

/* `to` has lanes, and `from` may have any or none. */
void copy_column(struct column to, struct column from, uint32_t warps);

/* The same, for the threads that are in their warp's mask. */
void copy_lanes(struct column to, struct column from, const uint32_t *masks, uint32_t warps);

/* The column itself if it has such lanes, and else a copy in `spare`. */
static inline struct column column_as(enum lanes lanes, struct column column, uint32_t warps, void *spare)
{
    if (column.lanes == lanes)
        return column;
    copy_column(column_in(spare, lanes), column, warps);
    return column_in(spare, lanes);
}

/* The threads of a warp whose number is another. */
uint32_t lanes_other_than(struct column column, uint32_t warp, uint64_t number);

static inline uint32_t true_lanes(struct column column, uint32_t warp)
{
    if (!column.lanes)
        return column.same ? UINT32_MAX : 0;
    return column.lanes == BIT_LANES ? column.masks[warp] : lanes_other_than(column, warp, 0);
}

#endif
