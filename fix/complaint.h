/* A finding in terms of the files as they are, so that those of two trials can be compared. */
#ifndef PTXLINT_FIX_COMPLAINT_H
#define PTXLINT_FIX_COMPLAINT_H

#include "fix/outline.h"
#include "reports/report.h"

struct source_line {
    const struct outline *outline;
    uint32_t line; /* 0 for one that a trial has added */
};

/* The way to one of a finding's places, from the kernel's own line inwards, through the files that are at hand. */
struct trail {
    VEC(struct source_line) lines;
    enum role role;
};

struct complaint {
    const struct rule *rule;
    enum remedy remedy;
    uint64_t kernel; /* with its input and architecture */
    uint64_t places; /* of its accesses, in either order */
    uint64_t first_place;
    uint64_t fault;           /* its rule and places */
    VEC(struct trail) trails; /* its own, then the related ones */
};

typedef VEC(struct complaint) complaint_list;

static inline uint64_t complaint_key(const struct complaint *complaint)
{
    return scramble(complaint->kernel) + complaint->fault;
}

/* Two lines in a loop can race both ways, and each way needs a barrier of its own. */
static inline uint64_t directed_key(const struct complaint *complaint)
{
    return scramble(complaint_key(complaint)) + complaint->first_place;
}

#endif
