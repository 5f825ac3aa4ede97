/* A value as a sum of multiples of other values, which is how addresses are compared and strides are found. */
#ifndef PTXLINT_ANALYSIS_FACTS_LINEAR_H
#define PTXLINT_ANALYSIS_FACTS_LINEAR_H

#include "analysis/facts/accesses.h"

enum { MAX_TERMS = 12 };

struct term {
    value_id value;
    int64_t factor;
};

/* Index arithmetic is taken not to overflow, so changes of width are looked through, and so is `cvta`. */
struct linear {
    struct term terms[MAX_TERMS]; /* by falling id, with no factor 0 */
    uint32_t count;
    int64_t constant;
};

struct linear linear_form(const struct kernel *kernel, value_id value);

/* Whether `a - b` is a constant, and which. */
bool constant_difference(const struct kernel *kernel, value_id a, value_id b, int64_t *difference);

/* The factor of a special register such as `%tid.x`, or 0. */
int64_t special_factor(const struct kernel *kernel, const struct linear *form, enum special special,
                       unsigned component);

/* Whether two accesses start at one address, given that the phis and results in it have not changed in between. */
bool same_address(const struct kernel *kernel, const struct access *a, const struct access *b);

#endif
