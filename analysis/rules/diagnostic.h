/* What a rule has to say about a kernel, in terms of its instructions. reports/ maps it to files and lines. */
#ifndef PTXLINT_ANALYSIS_RULES_DIAGNOSTIC_H
#define PTXLINT_ANALYSIS_RULES_DIAGNOSTIC_H

#include "analysis/ir/site.h"
#include "analysis/launch/launch.h"

enum level { LEVEL_OFF, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR };

/* What a related place is to the fault, for reports that draw it. */
enum role { ROLE_OTHER, ROLE_ACCESS, ROLE_BRANCH, ROLE_ORIGIN, ROLE_BARRIER };

/* The kinds of edit that may mend a fault, as bits. */
enum remedy {
    REMEDY_BLOCK_BARRIER = 1 << 0,
    REMEDY_WARP_BARRIER = 1 << 1,
    REMEDY_RELEASE_FENCE = 1 << 2,
    REMEDY_ACQUIRE_FENCE = 1 << 3,
    REMEDY_IN_BLOCK = 1 << 4, /* the fences need no more than block scope */
    REMEDY_WIDER_SCOPE = 1 << 5,
    REMEDY_MOVED_BARRIER = 1 << 6,
};

struct related {
    const struct site *site;
    enum role role;
    const char *message;
};

/* The threads that commit a fault, and what was assumed to get them there. */
struct witness {
    const char *story; /* "thread (1,0,0) writes tile+4, which thread (0,1,0) reads" */
    const char *given; /* "a 32x8x1 block (inferred) and parameter 2 = 2" */
    struct dim3 block;
    struct dim3 threads[2]; /* the first is at the diagnostic's site, the second at its first related place */
    uint32_t thread_count;
    bool in_two_blocks;
    const char *variable; /* as the source names it, or NULL */
    int64_t offset;
    VEC(struct param_value) params;
    const struct site *barrier_before, *barrier_after; /* of a race: those that bound its interval, or NULL */
    struct dim3 grid;                                  /* x is 0 where it is not known */
    struct host_place launch;                          /* has no file unless the launch was read from host code */
};

/* A barrier with which the kernel was run again, and the race was gone. */
struct tried_barrier {
    const char *help; /* to go on with " line N"; NULL if there is none */
    const struct site *site;
    uint32_t depth; /* which of the lines that lead to it, from the kernel's own */
};

struct diagnostic {
    const struct rule *rule;
    enum level level;
    const struct site *site;
    const char *message; /* holds no line, register or thread number, so it is the same after a recompile */
    enum remedy remedy;
    const char *help;
    const struct site *section_end; /* of a broken lock: the races from `site` up to here follow from it; or NULL */
    struct tried_barrier tried;     /* better help, if its line is the user's */
    VEC(struct related) related;
    const struct witness *witness; /* or NULL */
};

typedef VEC(struct diagnostic) diagnostic_list;

#endif
