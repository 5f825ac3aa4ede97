/*
 * Compare-and-swap loops, described by where their values come from and where they go. Each `atom.cas` is taken by
 * itself, so a loop that was rotated, peeled or unrolled is several swaps that each make sense.
 */
#ifndef PTXLINT_ANALYSIS_RULES_ATOMICS_CAS_LOOPS_H
#define PTXLINT_ANALYSIS_RULES_ATOMICS_CAS_LOOPS_H

#include "analysis/facts/locations.h"
#include "analysis/rules/check.h"

/* The loads and atomics of a swap's location from which a value is computed. */
struct reads {
    const struct access **items;
    uint32_t count, capacity;
    bool partial; /* there may be more */
};

/* An `atom.cas` whose expected value was read from its location. Locks and claims of an empty slot are not listed. */
struct swap {
    const struct access *access;
    value_id expected, desired, result;
    const struct location *location;
    const struct location *alias; /* where the expected value was loaded from, if that looks like another; or NULL */
    struct reads behind_expected;
    struct reads behind_desired; /* also by way of addresses, as in `top->next` */
    bool modifies;               /* the desired value is arithmetic on the expected one's reads */

    /* Equalities between the result and an operand, or NO_VALUE. */
    value_id bits_test, float_test, desired_test;
    const struct loop *retry; /* the loop that a failure goes round and a success leaves, or NULL */
};

struct swaps {
    VEC(struct swap) all;
};

const struct swaps *swaps_of(struct lint *lint);

bool touches_swapped(struct lint *lint, const struct swap *swap, const struct access *access);
struct reads reads_behind(struct lint *lint, const struct swap *swap, value_id value);
bool reads_include(const struct reads *reads, const struct access *access);
bool reads_overlap(const struct reads *a, const struct reads *b);
bool reads_within(const struct reads *reads, const struct loop *loop);

/* Whether anything made from `value` is compared, the tests of swaps aside. */
bool is_examined(struct lint *lint, value_id value);

/* Whether the desired value is a bound that the code holds against what it finds, as an atomic maximum does. */
bool desired_is_bound(struct lint *lint, const struct swap *swap);

/* Whether a retry keeps a desired value that was computed from a read before the loop. */
bool desired_is_stale(struct lint *lint, const struct swap *swap);

static inline bool access_is_cas(const struct access *access)
{
    return access->kind == ACCESS_ATOMIC && access->op->mnemonic->mode == MODE_CAS && access->data.count == 2 &&
           access->op->results.count == 1;
}

#endif
