/* When a cell is of no more use, so that the memory of a long kernel's run follows what is live and not its length. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_LIFETIMES_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_LIFETIMES_H

#include "analysis/engine/plan/program.h"
#include "analysis/facts/facts.h"

struct expiries find_expiries(const struct facts *facts, const struct program *program);

#endif
