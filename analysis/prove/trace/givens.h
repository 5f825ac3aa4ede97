/* The terms for what a thread starts with: parameters, special registers and the addresses of variables. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_GIVENS_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_GIVENS_H

#include "analysis/prove/trace/walker.h"

void lay_out_launch(struct walker *w);

/* Of a value that is no operation, phi or result. */
term given_term(struct walker *w, value_id id);

/* Once the parameters have their terms. */
void take_promises(struct walker *w);

#endif
