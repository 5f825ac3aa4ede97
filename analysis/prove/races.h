/* Whether two threads can touch one byte with nothing to order them. It takes the kernel to converge. */
#ifndef PTXLINT_ANALYSIS_PROVE_RACES_H
#define PTXLINT_ANALYSIS_PROVE_RACES_H

#include "analysis/prove/question.h"

/* Returns whether no op can race. `cleared`, by op, is then true for each of which that much is shown. */
bool prove_races(struct prover *p, enum property property, bool *cleared);

#endif
