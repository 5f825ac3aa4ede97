/* Shuffles that take `activemask` to name every lane on their path, when it names only those that came together. */
#ifndef PTXLINT_ANALYSIS_RULES_BARRIERS_ACTIVE_LANES_H
#define PTXLINT_ANALYSIS_RULES_BARRIERS_ACTIVE_LANES_H

#include "analysis/rules/check.h"

/* Reports those where the lanes have parted before. The others are conditional. */
void check_active_lanes(struct lint *lint);

#endif
