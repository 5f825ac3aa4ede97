/* Decides a formula bit by bit: its operations become gates, and the gates clauses. */
#ifndef PTXLINT_ANALYSIS_PROVE_DECIDE_CIRCUIT_H
#define PTXLINT_ANALYSIS_PROVE_DECIDE_CIRCUIT_H

#include "analysis/prove/decide/formula.h"
#include "analysis/prove/decide/sat.h"

/* It takes what it spends from `budget`. If the answer is POSSIBLE, it fills in the numbers of the parts. */
enum answer circuit_decide(struct formula *formula, int64_t *budget);

#endif
