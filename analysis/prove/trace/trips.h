/*
 * Loops. A short fixed one is unrolled. Any other is walked for one arbitrary trip, in which any access may be the
 * first of a race, and then from the start of a later trip up to a barrier, where it may be the second. A thread that
 * goes on after the loop has left it in one of these two trips.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_TRIPS_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_TRIPS_H

#include "analysis/prove/trace/walker.h"

void walk_loop(struct walker *w, const struct loop *loop, struct strand *entering);

#endif
