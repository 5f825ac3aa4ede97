/* Where each value goes: the values that are made from it, and what they do in the end. */
#ifndef PTXLINT_ANALYSIS_FACTS_USES_H
#define PTXLINT_ANALYSIS_FACTS_USES_H

#include "analysis/facts/facts.h"

enum use {
    USE_DECIDES = 1 << 0, /* a branch or a guard */
    USE_ADDRESSES = 1 << 1,
    USE_LEAVES = 1 << 2,  /* it is written to global memory */
    USE_ESCAPES = 1 << 3, /* it goes where the kernel may find it again: other memory, or a call */
};
typedef uint8_t use_set;

struct uses {
    const struct ids *users; /* operations, phis and the results of warp collectives */
    const use_set *fate;     /* of a value and of all that is made from it */
};

const struct uses *uses_of(const struct facts *facts);

/* Of all the results of an op. */
use_set op_fate(const struct uses *uses, const struct op *op);

#endif
