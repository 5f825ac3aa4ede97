/* The state of the search for faults in one kernel, and the runs that it has made. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_INQUIRY_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_INQUIRY_H

#include "analysis/engine/search/evidence.h"
#include "analysis/engine/search/shapes.h"

/* A fault that a run could not vouch for. */
struct lead {
    const struct run *run;
    const struct fault *fault;
    const char *reason;
    enum assumption assumption; /* that the run broke, if that is what makes it invalid */
};

struct inquiry {
    struct arena *arena;
    struct subject *subject;
    struct ledger *ledger;
    struct evidence *evidence;
    bool wants_harmless_races;
    struct candidates candidates;
    const struct candidate *chosen;
    const struct proof_options *proof_options;
    const struct program *checking, *checking_grid; /* the second is made on first use */
    const struct run *roomier[2]; /* the first whose sizes, and the first whose data, kept apart what others did not */
    VEC(struct lead) leads;
    VEC(const struct fault *) harmless; /* as a confirming run has shown */
    uint64_t extra_steps;               /* added to the budget */
    struct arena scratch;
};

/* Values to try: an offset within a few words, an odd one, and a pitch that no row reaches. */
enum { SMALL_NUMBER = 8, ODD_NUMBER = 5, LARGE_PITCH = 2048 };

/* What all the runs of one kernel may take. */
enum { KERNEL_STEPS = 3000000, STEPS_PER_INSTRUCTION = 300 };

/* Gives an earlier run if that would only be repeated. */
struct run *make_run(struct inquiry *inquiry, struct trial trial, const char *purpose);

/* Makes what a run keeps for each of its faults. */
void ready_for_rulings(const struct inquiry *inquiry, struct run *run);

bool is_over_budget(const struct inquiry *inquiry);

/* The trial of a run, to be varied and run again. */
struct trial trial_like(const struct inquiry *inquiry, const struct run *run);

/* The same trial in another shape. Values that followed the block's size go on doing so. */
struct trial in_shape(const struct inquiry *inquiry, struct trial trial, struct shape shape);

#endif
