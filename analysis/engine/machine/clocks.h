/*
 * The happens-before order, as vector clocks.
 *
 * An access is made by an actor at a time. Every thread is an actor; so is each of its queues of asynchronous
 * operations, and each mbarrier, for the copies that complete on it. A clock holds, for every actor, the time up to
 * which its accesses are known to be over. Threads that have synchronised share one clock, so a block barrier costs one
 * pass.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_CLOCKS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_CLOCKS_H

#include "analysis/engine/machine/machine.h"

enum { MAX_MBARRIERS = 256, GROUPS_KEPT = 16 };

/*
 * The actors that a thread has besides itself: those of `enum queue`, its proxy fences, and its accesses to shared
 * memory alone, which are all that a restricted fence passes on.
 */
enum { PROXY_CLOCK = QUEUE_MBARRIER, SHARED_CLOCK, CLOCK_KINDS };

struct vector_clock {
    uint32_t owners;
    struct vector_clock *next_free;
    uint32_t time[];
};

/* The last time that all threads of a block waited for one another, and what they knew then. */
struct meeting {
    uint32_t time;
    struct vector_clock *clock;
    bool is_outdated; /* some thread may have learnt more since */
};

struct order_state {
    uint32_t actor_count, first_mbarrier;
    uint32_t first_actor[CLOCK_KINDS]; /* 0 for a kind that the kernel does not use, the threads aside */
    uint32_t *done[CLOCK_KINDS];       /* by thread: how far it knows its own queue to have come */
    uint32_t *commits[CLOCK_KINDS];    /* by thread, a ring of the times at which it closed a group */
    uint32_t *commit_count[CLOCK_KINDS];
    struct vector_clock **of_thread;
    struct vector_clock **at_proxy_fence; /* by thread: what it knew at its last. NULL before the first. */
    struct meeting *meetings;             /* by block */
    struct vector_clock *free_clocks;
    uint32_t horizon; /* an op of unknown effect may have ordered everything before this */

    /* By thread, or NULL before the first fence or flag: what it knew at its last fence, and what its next will
     * acquire.
     */
    struct vector_clock **fenced[2], **pending[2];
    uint32_t *fenced_at[2];
    uint32_t *pending_since; /* by thread: the time of the first read that its next fence will acquire */
    VEC(struct proxy_fence *) global_proxy_fences;
    bool has_relaxed_mbarriers;
};

void order_start(struct machine *m);

uint32_t actor_of(const struct machine *m, enum queue queue, uint32_t thread);

/* The thread behind an actor, or NO_THREAD for an mbarrier. */
uint32_t thread_of_actor(const struct machine *m, uint32_t actor);

/* Whether what an actor did at that time is over as far as the thread can tell. */
bool is_known(const struct machine *m, uint32_t thread, uint32_t actor, uint32_t time);

/* The same for an access to shared memory. */
bool is_known_in_shared(const struct machine *m, uint32_t thread, uint32_t actor, uint32_t time);

/* A NULL clock knows nothing. These take a reference to a clock and may replace it. */
void clock_join(struct machine *m, struct vector_clock **into, struct vector_clock *other);
void clock_advance(struct machine *m, struct vector_clock **clock, uint32_t actor, uint32_t time);
void clock_share(struct machine *m, struct vector_clock **into, struct vector_clock *clock);
void clock_drop(struct machine *m, struct vector_clock **clock);

/* A new reference to the clock, less what it knows of the threads' own accesses: all of those, or the global ones. */
struct vector_clock *clock_of_copies(struct machine *m, struct vector_clock *clock);
struct vector_clock *clock_of_shared(struct machine *m, struct vector_clock *clock);

/* Adds all that the threads have done and seen. */
void release_into(struct machine *m, struct vector_clock **into, const struct threads *threads);
void acquire(struct machine *m, const struct threads *threads, struct vector_clock *clock);
void synchronise(struct machine *m, const struct threads *threads);
void acquire_alone(struct machine *m, uint32_t thread, struct vector_clock *clock);

/* As `acquire`, for threads of one block that have each released into the clock. */
void meet(struct machine *m, const struct threads *threads, struct vector_clock *clock);

/* Whether no thread of the block has learnt anything since its last meeting. */
static inline bool knows_only_meeting(const struct machine *m, uint32_t cta)
{
    return !m->order->meetings[cta].is_outdated;
}

void run_async_group(struct machine *m, const struct op *op, const struct threads *threads);

#endif
