/* Whether all the threads that an instruction waits for come to it, each time that any of them does. */
#ifndef PTXLINT_ANALYSIS_PROVE_CONVERGENCE_H
#define PTXLINT_ANALYSIS_PROVE_CONVERGENCE_H

#include "analysis/prove/question.h"

bool prove_convergence(struct prover *p);

#endif
