/* The part of a kernel that the trace needs. A branch outside it can go either way, and no other value is computed. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_RELEVANCE_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_RELEVANCE_H

#include "analysis/prove/trace/trace.h"

struct relevance {
    bool *has_op, *has_branch;
    bool *only_leaves;       /* by block: nothing with an effect can follow */
    block_id *needed_until;  /* by value: past the last block that uses it; 0 if none does */
    value_id *next_computed; /* chains the needed operations of each anchor, which is first, in their order */
    struct ids *outliving;   /* by loop: its values that are needed after it */
    uint32_t *size;          /* by loop: its ops and needed values */
    bool has_any;
};

struct relevance find_relevance(const struct trace_request *request);

static inline bool is_asked_about(const struct trace_request *request, block_id block)
{
    return request->asked && request->asked[block];
}

/* Whether threads must run an op together. */
bool is_meeting(const struct op *op);

/* A barrier that waits for the whole block, for whoever comes to its place. */
bool is_plain_barrier(const struct op *op);

/* NO_VALUE where there is none. */
value_id barrier_count(const struct op *op);
value_id lane_mask(const struct op *op);

enum steadiness { UNSTEADY, STEADY_IF_RACE_FREE, STEADY };

/* Whether threads that run an op together, and load one address, get one number. A STEADY one never changes. */
enum steadiness load_steadiness(const struct trace_request *request, const struct op *op);

/* The roots of an access in which races are looked for. */
root_set raced_roots(const struct trace_request *request, const struct access *access);

#endif
