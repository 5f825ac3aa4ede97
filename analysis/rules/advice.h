/* Where a barrier would mend a race. A line is named only if the kernel has been run again with the barrier there. */
#ifndef PTXLINT_ANALYSIS_RULES_ADVICE_H
#define PTXLINT_ANALYSIS_RULES_ADVICE_H

#include "analysis/rules/check.h"

/* For the latest diagnostic. It gets help that names no line, until try_advice has found one. */
void advise_barrier(struct lint *lint, struct diagnostic *diagnostic, const struct fault *race, enum uniformity needed);

/* After the last rule. */
void try_advice(struct lint *lint);

#endif
