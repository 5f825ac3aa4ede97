/* What one run is asked to do, and what comes of it. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_TRIAL_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_TRIAL_H

#include "analysis/engine/machine/faults.h"
#include "analysis/engine/plan/coverage.h"
#include "analysis/engine/plan/subject.h"
#include "analysis/prove/prove.h"

/* Pretends that there are fences, to tell whether a race is only for want of them. */
enum fence_side { RELEASE_FENCE = 1 << 0, ACQUIRE_FENCE = 1 << 1 };

struct outcome;

struct trial {
    const struct program *program;
    struct shape shape;
    struct assignment assignment;
    const struct proof_lead *lead; /* that it replays, whose words are put in memory; or NULL */
    uint32_t added_fences;
    const uint32_t *wanted_paths;   /* by block, as in `struct coverage`: to be taken if need be by force. Or NULL. */
    const struct coverage *covered; /* by earlier runs; set with `wanted_paths` */
    bool yields;                    /* the first thread to come to a lock or a ticket lets all the others go first */
    const bool *idle_barriers;      /* by op: those that wait as ever, but order nothing. Or NULL. */

    /* Asked at barriers. If it says that the run has shown enough, the run stops. May be NULL. */
    bool (*has_shown_enough)(const void *context, const struct outcome *outcome);
    const void *context;
};

enum { BANKS = 32, BANK_BYTES = 4, SECTOR_BYTES = 32 };

/* The worst that one warp did with one access. */
struct traffic {
    uint32_t cost, least_cost; /* bank conflict ways, or sectors */
    uint32_t thread, other_thread;
    int64_t stride; /* between their addresses */
    origin_set origin;
};

struct outcome {
    VEC(struct fault) faults;
    struct coverage coverage;
    bool *run_by_later_cta;     /* by op */
    uint32_t mbarriers, phases; /* how many it used, and how many phases they ended */
    origin_set *branch_origins; /* by block */
    struct traffic *traffic;    /* by access; NULL unless something is measured */
    uint32_t ctas, threads_per_cta;
    bool lacks_cta;        /* it ended at an address in a block that its cluster does not have */
    bool reads_flag_start; /* else it would have gone the same way from any other */
    bool has_contest;      /* it came to an atomic at which a thread could yield */
    uint64_t steps;
    input_set forced_inputs;         /* behind the conditions that it went against */
    input_set steered_inputs;        /* the same, but all if some of those differed between threads */
    approximation_set approximation; /* at its end */
    bool is_confirmed;               /* its program has answered whatever its faults left open */
    bool is_cut_short;               /* as it had shown enough */
    const char *gave_up;             /* why it stopped early, or NULL */
    const struct site *gave_up_at;
};

static inline bool ran_to_end(const struct outcome *outcome)
{
    return !outcome->gave_up && !outcome->is_cut_short && !(outcome->approximation & DERAILED);
}

#endif
