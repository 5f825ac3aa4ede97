/* Expressions as a programmer would write them. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_EXPR_TEXT_H
#define PTXLINT_ANALYSIS_LAUNCH_EXPR_TEXT_H

#include "analysis/launch/expr.h"

/* In C's notation, without casts. A long one is cut short with "...", and an unknown one is "?". */
const char *expr_text(struct arena *arena, const struct exprs *exprs, expr_id id);

/* Its name in the source, or else "?" and a number. */
const char *unknown_text(struct arena *arena, const struct exprs *exprs, uint32_t index);

#endif
