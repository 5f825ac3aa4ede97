/*
 * Floating-point arithmetic is mostly run as a hash of its operands, which is enough to tell equal results from unequal
 * ones. What is made from known numbers, or decides an index or a trip count, is computed in earnest.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_FLOATS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_FLOATS_H

#include "analysis/facts/facts.h"

#include <string.h>

enum __attribute__((packed)) exactness {
    INEXACT,
    EXACT_OPERATION,
    EXACT_OPERAND, /* a parameter or a loaded word that such an operation reads as a float */
};

/* By value. */
const enum exactness *find_exact_floats(const struct facts *facts);

/* The bits of a float of 32 or 64. */
static inline uint64_t float_bits(double number, unsigned bits)
{
    float narrow = (float)number;
    uint32_t low;
    uint64_t word;
    memcpy(&low, &narrow, sizeof low);
    memcpy(&word, &number, sizeof word);
    return bits == 32 ? low : word;
}

/* For a warp of threads. The results are cut to the mask. */
void compute_floats(const struct mnemonic *mnemonic, uint64_t *results, const uint64_t *const operands[3],
                    uint64_t mask);
uint64_t compute_float(const struct mnemonic *mnemonic, uint64_t a, uint64_t b, uint64_t c);

#endif
