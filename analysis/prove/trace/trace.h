/*
 * What an arbitrary thread does, in an order that every thread keeps: its accesses, and the instructions at which it
 * meets others, each under a guard. A short loop is there in full. Of any other, the trace has an arbitrary trip, and
 * the start of a later one.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_TRACE_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_TRACE_H

#include "analysis/prove/trace/paths.h"
#include "analysis/prove/trace/roots.h"

/* It holds for every thread that has come this far in the trace. To leave one out is always safe. */
struct known {
    term holds;
    term first, last; /* the symbols that it tells of; NO_VALUE for all */
};

enum meeting_kind {
    MEETING_CTA,     /* a barrier for the whole block */
    MEETING_COUNTED, /* a barrier with a count of threads */
    MEETING_MASK,
    MEETING_WARP,
    MEETING_WARPGROUP,
    MEETING_BRANCH, /* `bra.uni` */
};

/* In place of a counted barrier's number, for a thread that cannot come to it. */
enum { NO_BARRIER = 0x7fffffff };

struct meeting {
    enum meeting_kind kind;
    const struct site *site;
    const struct op *op; /* NULL for a branch */
    term guard;
    term excused;       /* a thread for which it holds comes too, or need not */
    term who;           /* the mask, or the barrier's number */
    term count;         /* of MEETING_COUNTED */
    term source;        /* the lane that a shuffle reads, or NO_VALUE */
    enum sharing trips; /* who makes as many trips of the loops around it */
    uint32_t knowns;    /* how many came before it */
};

/* It orders what came before, for a thread that passes it and those that it waits for. */
struct ordering {
    enum meeting_kind kind; /* CTA, COUNTED or MASK */
    const struct path *path;
    term condition; /* beyond the path's */
    term who;       /* the mask; or a number that the threads of one counted barrier, and no others, have */
};

struct member {
    int64_t offset;
    const struct access *access;
};

/* Accesses of one kind, under one guard, with no ordering between them, at constant offsets from one base. */
struct family {
    const struct access *access; /* the first */
    root_set roots;
    term base; /* 32 bits of a shared address, or a whole global one */
    VEC(struct member) members;
    const struct path *path;
    term condition;
    uint32_t orderings, knowns; /* how many came before it */
    uint32_t first_rival;       /* a barrier parts it from the families before this one */
    uint32_t last_rival;        /* and from those after this one */
    bool is_repeat;             /* in the later trip of a loop: it can only be the second of two accesses */
};

/* At the start of a block that was asked about. */
struct arrival {
    block_id block;
    term guard;
    uint32_t knowns; /* how many came before it */
};

/* A term that the host, the memory or the course of a loop decides. */
struct trace_input {
    term symbol;
    value_id value; /* a PARAM, SPECIAL or RESULT of the kernel; NO_VALUE for the number of a trip */
};

struct trace {
    VEC(struct meeting) meetings;
    VEC(struct ordering) orderings;
    VEC(struct family) families;
    VEC(struct known) knowns;
    VEC(struct trace_input) inputs;
    VEC(struct arrival) arrivals;
    term cta[3], grid[3];
    term first_of_walk; /* the terms before it are known when a thread starts */
    bool trusts_shared; /* it takes loads of one shared word to agree, which needs a proof that none races */
    bool is_complete;   /* otherwise it ran out of budget, and is of no use */
};

struct trace_request {
    const struct facts *facts;
    const struct roots *roots;
    const struct launch *launch; /* its block is known */
    unsigned arch;
    bool is_thorough;  /* it unrolls more, and keeps what only a decider can use */
    root_set space;    /* whose accesses are wanted: SHARED_ROOTS, GLOBAL_ROOTS or none */
    const bool *asked; /* by block: whether its arrivals are wanted; or NULL */
    bool may_trust_shared;
    uint64_t budget; /* for the work of the terms */
};

/* Every loop of the kernel is reducible. */
struct trace follow_thread(struct terms *terms, const struct trace_request *request);

/* Lanes other than the one that gives the address move its bytes. */
static inline bool is_by_warp(const struct access *access)
{
    return access->footprint != FOOTPRINT_PLAIN;
}

#endif
