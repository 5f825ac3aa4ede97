/* Whether any thread can come to a block, and on which inputs. */
#ifndef PTXLINT_ANALYSIS_PROVE_REACHABILITY_H
#define PTXLINT_ANALYSIS_PROVE_REACHABILITY_H

#include "analysis/prove/question.h"

/* Of the blocks whose arrivals the trace has. */
struct reachability judge_arrivals(struct prover *p, const bool *asked);

#endif
