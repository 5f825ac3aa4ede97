/* The state in which a thread is followed. `flow`, `trips`, `effects` and `givens` work on it. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_WALKER_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_WALKER_H

#include "analysis/prove/trace/relevance.h"

/* Threads on their way into a block. */
struct strand {
    struct path *path;
    term *phis;           /* what they bring for the block's phis */
    uint32_t first_rival; /* as in `struct family` */
    struct strand *next;  /* bound for the same block */
};

/* What is supposed of a loop's phi at the start of every trip. A walk that finds it untrue weakens it. */
struct supposition {
    enum sharing sharing;
    uint8_t widenings;
    uint64_t ones;
};

/* A shared variable, wherever it lies. */
struct placed {
    const struct variable *variable;
    term start;
};

struct walker {
    struct arena *arena;
    struct terms *terms;
    const struct trace_request *request;
    const struct kernel *kernel;
    struct relevance relevance;
    struct trace trace;

    VEC(struct placed) placed;

    term *of_value;
    struct strand **waiting;    /* by block */
    const struct path **entry;  /* by loop: where it was entered */
    term **on_leaving;          /* by loop: its outliving values, for the threads that have left it so far */
    VEC(uint32_t) exposed;      /* the families whose threads may have passed no barrier since */
    struct map latest_families; /* by base */

    enum sharing trips;    /* who makes as many trips of the loops around here */
    uint64_t copies;       /* of this place, made by unrolling */
    bool is_repeat;        /* in the later trip of a loop, where a barrier ends the strand */
    struct strand *halted; /* the strands that it has ended */

    struct supposition *of_phi;
    enum sharing *trips_of_loop;
    bool has_weakened; /* so this walk rests on something untrue */
};

static inline bool is_spent(const struct walker *w)
{
    return w->terms->work > w->request->budget;
}

/* Within a loop, threads that are on different trips share nothing that the trip decides. */
static inline term new_unknown(struct walker *w, unsigned bits, enum sharing sharing, struct bounds bounds)
{
    return term_symbol(w->terms, bits, narrower(sharing, w->trips), bounds);
}

static inline void add_known(struct walker *w, term holds, term first, term last)
{
    if (holds != TRUE_VALUE)
        vec_push(w->arena, &w->trace.knowns, (struct known){holds, first, last});
}

static inline void add_input(struct walker *w, term symbol, value_id value)
{
    vec_push(w->arena, &w->trace.inputs, (struct trace_input){symbol, value});
}

#endif
