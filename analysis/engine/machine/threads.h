/* Sets of threads. A thread is one simulated thread, and each block starts at a fresh warp. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_THREADS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_THREADS_H

#include "analysis/ir/kernel.h"
#include "analysis/launch/launch.h"

#include <string.h>

enum { MAX_WARPS = 128, MAX_THREADS = MAX_WARPS * WARP_SIZE };
#define NO_THREAD UINT32_MAX

enum { QUAD_WARPS = 4, USUAL_WARPS = 16 };
typedef uint32_t warp_quad __attribute__((vector_size(QUAD_WARPS * sizeof(uint32_t)), aligned(sizeof(uint32_t))));

/* Only the first `warps` words mean anything, and the rest of their last quad is 0. Sets that meet have as many. */
struct threads {
    uint32_t warps;
    union {
        uint32_t warp[MAX_WARPS];
        warp_quad quad[MAX_WARPS / QUAD_WARPS];
    };
};

#define quads_each(q, set) for (size_t q = 0, q##_end = ((set)->warps + QUAD_WARPS - 1) / QUAD_WARPS; q < q##_end; q++)

static inline bool quad_any(warp_quad quad)
{
    typedef uint64_t halves __attribute__((vector_size(sizeof quad)));
    return (((halves)quad)[0] | ((halves)quad)[1]) != 0;
}

/* A constant size needs no call. */
static inline void threads_clear(struct threads *set, uint32_t warps)
{
    set->warps = warps;
    memset(set->warp, 0, USUAL_WARPS * sizeof *set->warp);
    if (warps > USUAL_WARPS)
        memset(set->warp, 0, (warps + QUAD_WARPS - 1) / QUAD_WARPS * sizeof *set->quad);
}

static inline void threads_copy(struct threads *set, const struct threads *other)
{
    set->warps = other->warps;
    memcpy(set->warp, other->warp, USUAL_WARPS * sizeof *set->warp);
    if (other->warps > USUAL_WARPS)
        memcpy(set->warp, other->warp, (other->warps + QUAD_WARPS - 1) / QUAD_WARPS * sizeof *set->quad);
}

static inline void threads_add(struct threads *set, const struct threads *other)
{
    quads_each (q, other)
        set->quad[q] |= other->quad[q];
}

static inline void threads_remove(struct threads *set, const struct threads *other)
{
    quads_each (q, other)
        set->quad[q] &= ~other->quad[q];
}

static inline void threads_keep(struct threads *set, const struct threads *other)
{
    quads_each (q, other)
        set->quad[q] &= other->quad[q];
}

static inline bool threads_any(const struct threads *set)
{
    quads_each (q, set)
        if (quad_any(set->quad[q]))
            return true;
    return false;
}

static inline bool threads_within(const struct threads *set, const struct threads *other)
{
    warp_quad outside = {0};
    quads_each (q, set)
        outside |= set->quad[q] & ~other->quad[q];
    return !quad_any(outside);
}

static inline bool threads_equal(const struct threads *set, const struct threads *other)
{
    warp_quad differing = {0};
    quads_each (q, set)
        differing |= set->quad[q] ^ other->quad[q];
    return !quad_any(differing);
}

/* Not every x86-64 has an instruction for this. */
static inline uint32_t threads_count(const struct threads *set)
{
    warp_quad counts = {0};
    quads_each (q, set) {
        warp_quad bits = set->quad[q] - (set->quad[q] >> 1 & 0x55555555);
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
        bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
        bits += bits >> 8;
        counts += (bits + (bits >> 16)) & 0x3f;
    }
    return counts[0] + counts[1] + counts[2] + counts[3];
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
