/* Finds what the programmer wrote behind what compilers and libraries make of it. */
#ifndef PTXLINT_HOST_IDIOMS_H
#define PTXLINT_HOST_IDIOMS_H

#include "analysis/launch/expr.h"

/* A division by a constant becomes a product and shifts. Returns the division that an expression is equal to, or 0. */
expr_id quotient_in(struct exprs *exprs, expr_id id);

/* Containers treat a size of 0 or 1 apart, to the same end. Returns `if_false` if it holds for that size too. */
expr_id choice_between(struct exprs *exprs, expr_id test, expr_id if_true, expr_id if_false);

#endif
