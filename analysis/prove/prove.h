/*
 * Proves that a kernel converges and is free of races: for one shape of block, every value of the parameters and of
 * memory, and every number of trips. docs/proofs.md says what that promises.
 *
 * `trace/` follows one arbitrary thread through the kernel. `convergence` and `races` ask of that trace whether two
 * threads can disagree, or meet. Most questions are settled by the numbers that depend on the thread alone, and
 * `decide/` takes the rest.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_PROVE_H
#define PTXLINT_ANALYSIS_PROVE_PROVE_H

#include "analysis/facts/facts.h"
#include "analysis/prove/property.h"

struct proof_request {
    const struct launch *launch; /* its block is known */
    unsigned arch;
    property_set wanted;
    bool is_thorough;            /* it decides bit by bit what the threads' own numbers leave open */
    uint32_t leads;              /* for each property. With 0, it only tells where it first failed. */
    const struct solver *solver; /* or NULL */
};

/* What a load must give. */
struct lead_word {
    value_id result;
    uint32_t thread; /* NO_NODE for all */
    uint64_t number;
};

/* Inputs at which a property seems to fail. The trace allows more than the kernel does, so only a run can tell. */
struct proof_lead {
    VEC(struct param_value) params;
    VEC(struct lead_word) words;
    uint32_t threads[2];
    struct dim3 ctas[2];
    uint32_t grid[3];
    uint64_t trips;   /* the most that a loop has made by then */
    bool is_ordinary; /* no parameter is negative or huge */
};

struct obstacle {
    enum property property;
    const char *reason;
    const struct site *site;       /* NULL for the kernel as a whole */
    const struct op *op, *earlier; /* the op there, and the other access of a race; or NULL */
    const struct proof_lead *lead; /* or NULL */
    bool is_undecided;             /* a solver may do better */
};

struct proof {
    property_set proved;
    bool has_leavers;                    /* it may be that threads leave the kernel while others go on to meet */
    const bool *cleared[PROPERTY_COUNT]; /* see `proof_clears` */
    VEC(struct obstacle) obstacles; /* the first few of each property; those of convergence stand in the way of all */
};

/* The proof is in the kernel's arena. */
struct proof prove(const struct facts *facts, const struct proof_request *request);

struct way_in {
    block_id block;
    const struct proof_lead *lead;
};

struct reachability {
    const bool *is_dead;     /* by block: no thread comes there, whatever the inputs. NULL if nothing could be told. */
    VEC(struct way_in) ways; /* into some of the others */
};

/* Of the blocks that are `asked` about. The request must be thorough. */
struct reachability find_reachability(const struct facts *facts, const struct proof_request *request,
                                      const bool *asked);

/* Whether an op has no part in any failure of the property. */
static inline bool proof_clears(const struct proof *proof, enum property property, uint32_t op)
{
    return has_property(proof->proved, property) || (proof->cleared[property] && proof->cleared[property][op]);
}

#endif
