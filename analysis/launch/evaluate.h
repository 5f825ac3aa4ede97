/* What expressions come to when their symbols have values. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_EVALUATE_H
#define PTXLINT_ANALYSIS_LAUNCH_EVALUATE_H

#include "analysis/launch/expr.h"

/* The value of one operation, given its operands'. Division by zero gives zero. */
uint64_t expr_compute(const struct exprs *exprs, const struct expr *node, uint64_t a, uint64_t b, uint64_t c);

/* Fills `values`, which has room for every node, from the value of each symbol. */
void exprs_evaluate(const struct exprs *exprs, const uint64_t *symbols, uint64_t *values);

double float_of_bits(uint64_t x, unsigned bits);

#endif
