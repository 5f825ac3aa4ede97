/* Loops that wait: what their exits depend on, and whether the loop can ever change that. */
#ifndef PTXLINT_ANALYSIS_FACTS_SPINS_H
#define PTXLINT_ANALYSIS_FACTS_SPINS_H

#include "analysis/facts/facts.h"

enum spin_kind {
    SPIN_NONE,       /* it counts, or does something else that may end it */
    SPIN_REGISTER,   /* no exit changes from trip to trip */
    SPIN_PLAIN_LOAD, /* only by a load that the compiler may take out of the loop */
    SPIN_POLL,       /* only by an atomic or a strong load of a fixed address */
};

struct spin {
    enum spin_kind kind;
    block_id exit;             /* a block whose branch can leave the loop, or one that enters a loop with no exit */
    const struct access *read; /* what is waited on; for SPIN_REGISTER a read before the loop, or NULL */
};

struct spin classify_loop(const struct facts *facts, const struct loop *loop);

#endif
