/*
 * A block barrier under a test of a global word that other blocks keep changing. Each warp loads the word at its own
 * moment, so they need not agree. A run cannot show that: its warps load together.
 */
#ifndef PTXLINT_ANALYSIS_RULES_BARRIERS_MOVING_COUNTER_H
#define PTXLINT_ANALYSIS_RULES_BARRIERS_MOVING_COUNTER_H

#include "analysis/rules/check.h"

void check_moving_counters(struct lint *lint);

#endif
