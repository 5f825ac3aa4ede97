/* The interval and the known zeros of an operation's result, from those of its operands. */
#ifndef PTXLINT_ANALYSIS_PROVE_TERMS_BOUNDS_H
#define PTXLINT_ANALYSIS_PROVE_TERMS_BOUNDS_H

#include "analysis/prove/terms/terms.h"

struct bounds operation_bounds(const struct terms *terms, const struct value *operation);

#endif
