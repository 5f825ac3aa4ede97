/* Sets of threads. A thread is one simulated thread, and each block starts at a fresh warp. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_THREADS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_THREADS_H

#include "analysis/ir/kernel.h"
#include "analysis/launch/launch.h"

enum { MAX_WARPS = 128, MAX_THREADS = MAX_WARPS * WARP_SIZE, WARPGROUP_WARPS = 4 };
#define NO_THREAD UINT32_MAX

/* Only the first `warps` words mean anything, and sets that meet have the same number. */
struct threads {
    uint32_t warps;
    uint32_t warp[MAX_WARPS];
};

static inline void threads_clear(struct threads *set, uint32_t warps)
{
    set->warps = warps;
    for (uint32_t w = 0; w < warps; w++)
        set->warp[w] = 0;
}

static inline void threads_copy(struct threads *set, const struct threads *other)
{
    set->warps = other->warps;
    for (uint32_t w = 0; w < other->warps; w++)
        set->warp[w] = other->warp[w];
}

static inline void threads_add(struct threads *set, const struct threads *other)
{
    for (uint32_t w = 0; w < other->warps; w++)
        set->warp[w] |= other->warp[w];
}

static inline void threads_remove(struct threads *set, const struct threads *other)
{
    for (uint32_t w = 0; w < other->warps; w++)
        set->warp[w] &= ~other->warp[w];
}

static inline void threads_keep(struct threads *set, const struct threads *other)
{
    for (uint32_t w = 0; w < other->warps; w++)
        set->warp[w] &= other->warp[w];
}

static inline bool threads_any(const struct threads *set)
{
    uint32_t any = 0;
    for (uint32_t w = 0; w < set->warps; w++)
        any |= set->warp[w];
    return any != 0;
}

static inline bool threads_within(const struct threads *set, const struct threads *other)
{
    uint32_t outside = 0;
    for (uint32_t w = 0; w < set->warps; w++)
        outside |= set->warp[w] & ~other->warp[w];
    return !outside;
}

static inline bool threads_equal(const struct threads *set, const struct threads *other)
{
    uint32_t differing = 0;
    for (uint32_t w = 0; w < set->warps; w++)
        differing |= set->warp[w] ^ other->warp[w];
    return !differing;
}

static inline uint32_t threads_count(const struct threads *set)
{
    uint32_t count = 0;
    for (uint32_t w = 0; w < set->warps; w++)
        count += set->warp[w] == UINT32_MAX ? WARP_SIZE : set->warp[w] ? (uint32_t)__builtin_popcount(set->warp[w]) : 0;
    return count;
}

static inline uint32_t lane_bit(uint32_t thread)
{
    return UINT32_C(1) << thread % WARP_SIZE;
}

static inline bool threads_has(const struct threads *set, uint32_t thread)
{
    return (set->warp[thread / WARP_SIZE] & lane_bit(thread)) != 0;
}

static inline void threads_put(struct threads *set, uint32_t thread)
{
    set->warp[thread / WARP_SIZE] |= lane_bit(thread);
}

/* The first thread among the non-zero `bits` of a warp. */
static inline uint32_t lowest_thread(uint32_t warp, uint32_t bits)
{
    return warp * WARP_SIZE + (uint32_t)__builtin_ctz(bits);
}

static inline uint32_t threads_first(const struct threads *set)
{
    for (uint32_t w = 0; w < set->warps; w++)
        if (set->warp[w])
            return lowest_thread(w, set->warp[w]);
    return NO_THREAD;
}

/* The first thread from there on that is in the set, or else the first that is not. The end of the set if none is. */
static inline uint32_t threads_seek(const struct threads *set, uint32_t from, bool is_member)
{
    uint32_t wanted = UINT32_MAX << from % WARP_SIZE;
    for (uint32_t w = from / WARP_SIZE; w < set->warps; w++, wanted = UINT32_MAX) {
        uint32_t bits = (is_member ? set->warp[w] : ~set->warp[w]) & wanted;
        if (bits)
            return lowest_thread(w, bits);
    }
    return set->warps * WARP_SIZE;
}

static inline struct range threads_span(const struct threads *set, uint32_t from)
{
    uint32_t first = threads_seek(set, from, true);
    return (struct range){first, threads_seek(set, first, false) - first};
}

/* Visits each row of neighbours in the set. There is mostly one, and a loop over it can be vectorised. */
#define spans_each(span, set)                                                                                          \
    for (struct range span = threads_span(set, 0); span.count; span = threads_span(set, span.first + span.count))

/* Visits the threads among the `bits` of one warp. */
#define bits_each(thread, warp, bits)                                                                                  \
    for (uint32_t thread##_rest = (bits), thread = 0;                                                                  \
         thread##_rest && (thread = lowest_thread(warp, thread##_rest), true); thread##_rest &= thread##_rest - 1)

/* Two nested loops, so `break` only ends a warp. */
#define threads_each(thread, set)                                                                                      \
    for (uint32_t thread##_warp = 0; thread##_warp < (set)->warps; thread##_warp++)                                    \
        bits_each (thread, thread##_warp, (set)->warp[thread##_warp])

#endif
