/* Whether all the threads that an instruction waits for come to it, each time that any of them does. */
#ifndef PTXLINT_ANALYSIS_PROVE_CONVERGENCE_H
#define PTXLINT_ANALYSIS_PROVE_CONVERGENCE_H

#include "analysis/prove/question.h"

#define OUT_OF_STEP "threads may make different numbers of trips of a loop around this"

bool prove_convergence(struct prover *p);

/* The first meeting whose threads the trace lets be on different trips, or NULL. */
const struct meeting *find_meeting_out_of_step(const struct prover *p);

#endif
