/* Holds the faults of one run against another run. A clean one that gets as far, and is as valid, excuses them. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_RETEST_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_RETEST_H

#include "analysis/engine/search/inquiry.h"

/* In a candidate's score. */
enum { CLEAR_LEAD = 20 };

struct retest {
    struct inquiry *inquiry;
    const struct run *accused;
    uint32_t violations;
    VEC(struct conviction) charges;
    input_set *excusing;            /* by charge: the inputs by which the host could avoid it, short of skipping it */
    enum assumption assumption;     /* that the runs now being made keep */
    const struct candidate *better; /* a shape that is as valid and has fewer faults, or NULL */
};

/* How a run differs from the accused one: in its inputs, its shape, what its flags start at, or its grid. */
struct variation {
    const struct retest *retest;
    input_set inputs;
    const struct candidate *candidate; /* or NULL */
    bool moves_flags, turns_grid;
};

/* The worst fault like it in the other run, or NULL. */
const struct fault *recurrence(const struct outcome *other, const struct fault *fault);

/* Whether the other run has put to the test what failed in the accused one. */
bool exercises(const struct subject *subject, const struct outcome *other, const struct outcome *accused,
               const struct fault *fault);

/* Makes the run if it could excuse some charge, and returns it if it has. */
const struct run *retest_with(struct retest *retest, struct trial trial, struct variation variation);

#endif
