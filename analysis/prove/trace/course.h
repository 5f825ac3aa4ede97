/* What can be told of a loop before it is walked: the phis that count its trips, and the tests that end it. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_COURSE_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_COURSE_H

#include "analysis/prove/trace/walker.h"

struct course {
    struct walker *walker;
    const struct loop *loop;
    const struct strand *entering;
    struct range phis;
    value_id *next;      /* of each phi: what every back edge brings, or NO_VALUE */
    term *steps;         /* of each phi: what every trip adds, or NO_VALUE */
    VEC(block_id) tests; /* branches out of the loop that every trip passes before it goes round */
};

struct course find_course(struct walker *w, const struct loop *loop, const struct strand *entering);

/* The phis that have steps, at the start of a trip. The first trip is 0. Other phis are NO_VALUE. */
term *counters_at(const struct course *course, term trip);

/*
 * Something that holds for a thread that goes round after a trip that began with `phis`. `next` may give the phis of
 * the trip after. Either may lack some.
 */
term goes_round(const struct course *course, const term *phis, const term *next);

/* No trip has a higher number. */
uint64_t last_trip(const struct course *course);

/* A guess at the number of trips, if the thread's number alone ends the loop within `most`. Otherwise 0. */
uint32_t fixed_trips(const struct course *course, uint32_t most);

/* Whether each way round passes a barrier. */
bool always_waits(const struct walker *w, const struct loop *loop);

#endif
