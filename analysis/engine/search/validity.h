/*
 * The precondition of a run: no trap, no overrun or hang that guessed inputs caused, and nothing forced. It is judged
 * region by region, so one broken array does not excuse the others.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_VALIDITY_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_VALIDITY_H

#include "analysis/engine/search/evidence.h"

/* How much of what a run saw speaks against its launch, and not against the kernel. */
uint32_t violations_of(const struct outcome *outcome);

bool hangs(const struct outcome *outcome);

/* Whether a run has gone on, with no violation, for many more phases than one that hung. It need not have ended. */
bool gets_past_hang(const struct outcome *outcome, const struct outcome *hung);

/* The lanes of a row often store one sum to one place, but two rows or two copies of a store seldom do. */
bool is_plain_violation(const struct fault *fault);

/* Unwritten padding, and threads that store one value, look like violations until a confirming run is made. */
bool may_be_harmless(const struct outcome *outcome);

/* Threads that neighbouring stores send to one place, by inputs. No barrier is missing, but other values may do. */
bool is_collision(const struct fault *fault);

/* By fault: the inputs to shrink, for an overrun of an array or of a row's part of one. */
const input_set *find_confining_inputs(const struct subject *subject, const struct outcome *outcome);

/* Why a fault need not happen on a GPU, for all that its run can tell. The reason is NULL if the run is valid. */
struct doubt {
    const char *reason;
    enum assumption assumption;
};

struct doubt doubt_about(const struct subject *subject, const struct run *run, const struct fault *fault);

#endif
