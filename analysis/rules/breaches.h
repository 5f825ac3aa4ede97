/* Reports the rows of engine/machine/breaches.def. */
#ifndef PTXLINT_ANALYSIS_RULES_BREACHES_H
#define PTXLINT_ANALYSIS_RULES_BREACHES_H

#include "analysis/rules/witness.h"

/* Those that belong to the rule being checked. */
void report_breaches(struct lint *lint);

#endif
