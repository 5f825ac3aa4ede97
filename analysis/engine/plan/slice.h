/* The part of a kernel that a run needs: what feeds the obligations' addresses, guards and synchronisation. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_SLICE_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_SLICE_H

#include "analysis/engine/plan/layout.h"
#include "analysis/facts/conditions.h"
#include "analysis/ledger/checks.h"

enum purpose {
    TO_PROBE,   /* only control flow, to try many samples at once */
    TO_CHECK,   /* the least that shows a fault */
    TO_CONFIRM, /* also what it takes to answer some `struct questions` */
};

enum need { NEEDS_DEFINEDNESS = 1 << 0, NEEDS_NUMBER = 1 << 1 };

struct questions {
    const bool *compared;            /* by op: does this store change anything? May be NULL. */
    const struct condition *demands; /* by op: does this load race in the threads that need it? Set with `compared`. */
    bool follows_undefined;          /* is an undefined value used? */
    bool only_grid;                  /* leave out what one block shows by itself */
    bool follows_work;               /* what do threads do before they leave? */
};

struct slice {
    enum purpose purpose;
    struct questions questions;
    uint8_t *values; /* enum need */
    bool *ops, *blocks;
    bool *addressed;    /* by op: its addresses are computed, and not only whether it runs */
    bool *branches;     /* by block */
    bool *keeps_values; /* by region: stores to it leave their data */
};

struct slice make_slice(const struct facts *facts, const struct agenda *agenda, const struct layout *layout,
                        enum purpose purpose, struct questions questions);

#endif
