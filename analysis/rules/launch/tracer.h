/*
 * Follows one thread by itself through a launch whose numbers are known. Where a thread goes in a buffer seldom depends
 * on the others, so this reaches the corners of a grid of any size for little. What is loaded is unknown, and a
 * region under an unknown branch is passed over, so every access that it sees does happen.
 */
#ifndef PTXLINT_ANALYSIS_RULES_LAUNCH_TRACER_H
#define PTXLINT_ANALYSIS_RULES_LAUNCH_TRACER_H

#include "analysis/rules/launch/steering.h"

enum traced_kind { TRACED_UNKNOWN, TRACED_NUMBER, TRACED_POINTER };

struct traced {
    enum traced_kind kind;
    bool is_placed;   /* a pointer into a known buffer, so its low bits are known, and that it is not null */
    uint32_t use;     /* the parameter that a pointer comes from */
    uint64_t number;  /* of a pointer, the bytes from its buffer's start */
    int64_t exact;    /* what 32-bit arithmetic would have given with no wrapping */
    value_id wrapped; /* the 32-bit result that lost bits on the way here, or NO_VALUE */
    int64_t wrapped_exact;
};

struct thread_position {
    uint32_t block[AXES], thread[AXES];
};

struct traced_access {
    const struct access *access;
    struct traced address;
    uint64_t bytes;
};

struct trace {
    uint32_t accesses, writes;
    value_id last_test; /* the last branch or guard whose outcome was known */
    bool is_whole;      /* nothing was passed over or cut short */
    bool traps;
    struct traced wrapped_bound; /* a size that wrapped and was then compared; its `wrapped` is NO_VALUE if none */
};

/* Set the members up to `context`. */
struct tracer {
    const struct launch_use *use;
    const struct traced *params;      /* by use */
    uint32_t block[AXES], grid[AXES]; /* an extent of 0 is unknown */
    void (*visit)(void *context, const struct traced_access *access);
    void *context;

    struct thread_position position;
    struct trace trace;
    uint64_t steps;
    struct traced *values, *incoming;
    uint64_t *computed_at, *entered_at, now, started_at;
    VEC(value_id) pending;
};

struct trace trace_thread(struct tracer *tracer, struct thread_position position, uint64_t step_limit);

#endif
