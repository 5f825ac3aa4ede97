/* Loads that every thread makes but only some need, as when a compiler has hoisted one out of a branch. */
#ifndef PTXLINT_ANALYSIS_FACTS_DEMAND_H
#define PTXLINT_ANALYSIS_FACTS_DEMAND_H

#include "analysis/facts/conditions.h"
#include "analysis/facts/facts.h"

/* A condition, known before the load, without which nothing is done with what it gives. Its predicate may be NO_VALUE.
 */
struct condition demand_for(const struct facts *facts, const struct op *load);

#endif
