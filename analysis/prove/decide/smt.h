/* Hands a formula to a solver of the user's, as SMT-LIB in the theory of bit vectors. */
#ifndef PTXLINT_ANALYSIS_PROVE_DECIDE_SMT_H
#define PTXLINT_ANALYSIS_PROVE_DECIDE_SMT_H

#include "analysis/prove/decide/formula.h"
#include "analysis/prove/decide/sat.h"
#include "analysis/prove/decide/solver.h"

enum answer smt_decide(struct formula *formula, const struct solver *solver);

#endif
