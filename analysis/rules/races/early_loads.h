/* Loads from global memory before `griddepcontrol.wait`, while the previous kernel may still be running. */
#ifndef PTXLINT_ANALYSIS_RULES_RACES_EARLY_LOADS_H
#define PTXLINT_ANALYSIS_RULES_RACES_EARLY_LOADS_H

#include "analysis/rules/check.h"

/* Reports those that the PTX shows to be of that kernel's output. The others are conditional. */
void check_early_loads(struct lint *lint);

#endif
