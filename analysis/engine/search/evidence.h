/* The engine as the rules see it: it settles the ledger, and gives the faults that runs have shown. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_EVIDENCE_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_EVIDENCE_H

#include "analysis/engine/machine/trial.h"

struct run {
    struct trial trial;
    struct outcome outcome;
    const char *purpose;
    bool is_credited;                /* its faults were judged, so what it exercised counts as tested */
    const input_set *confining;      /* by fault: the counts and sizes by which the host could avoid an overrun */
    const struct run **confirmation; /* holds NULL until one is asked for */
    const char **rulings; /* by fault: what was made of it, or NULL if the run only served to judge another */
};

/* A fault, and the run that shows it. */
struct conviction {
    struct fault fault;
    const struct trial *trial;
    uint32_t threads_per_cta;
    enum assumption assumption; /* that excuses it, if one does */
    uint32_t missing_fences;    /* of a race: each `enum fence_side` without which it does not go away, or 0 */
    bool may_widen;             /* of a race: in another launch it may cross warps */
    bool was_retested;
    input_set outlasted; /* it was seen again with other values for these */
};

struct evidence {
    const struct subject *subject;
    VEC(struct conviction) convictions;
    VEC(struct conviction) excused;
    VEC(struct run *) runs;
    uint64_t steps;
    struct trial first_trial; /* its program is NULL if dataflow cleared the kernel */
    enum block_source block_from;
    struct proof_request proof_request; /* for the block of `first_trial` */
    struct proof proof;
};

/* Leaves no obligation pending. Races of equal values change no verdict, and are followed up only if wanted. */
const struct evidence *gather_evidence(const struct facts *facts, const struct launch *launch, unsigned arch,
                                       struct ledger *ledger, bool wants_harmless_races,
                                       const struct proof_options *proof_options);

#endif
