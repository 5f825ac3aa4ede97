/* The table of a hang: who waits where, and for what. */
#ifndef PTXLINT_ANALYSIS_RULES_HANGS_H
#define PTXLINT_ANALYSIS_RULES_HANGS_H

#include "analysis/rules/witness.h"

/* Adds a related place for each instruction at which threads wait, if the fault is a hang. */
void relate_waiters(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction);

#endif
