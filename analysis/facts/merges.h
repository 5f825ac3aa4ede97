/* Stores that put back what their address held when a condition fails: `*p = c ? x : *p`. */
#ifndef PTXLINT_ANALYSIS_FACTS_MERGES_H
#define PTXLINT_ANALYSIS_FACTS_MERGES_H

#include "analysis/facts/facts.h"

struct merge {
    const struct op *load; /* of the old value; NULL if the store is no merge */
    value_id condition;
    const struct site *choice;
};

/* By selects, by branches and their phis, or by an operand that is chosen to do nothing: adding 0, multiplying by 1. */
struct merge find_merge(const struct facts *facts, const struct access *store);

/*
 * Whether the threads that keep the old value share an address with one that does not, whatever numbers make the
 * choice: the whole block has one address, or the spare threads are clamped onto the last element.
 */
bool gathers_bystanders(const struct facts *facts, const struct access *store, value_id condition);

/* Whether the store is a merge that goes by the thread's index alone, and so expects several threads at one place. */
bool picks_by_index(const struct facts *facts, const struct access *store);

/* The load from the store's own address that its data is computed from, as in `bins[x]++`. Or NULL. */
const struct op *updated_load(const struct facts *facts, const struct access *store);

/* Whether a value is less uniform than `within`, for another reason than when each thread ran `load`. */
bool varies_apart_from(const struct facts *facts, value_id value, const struct op *load, enum uniformity within);

/* Whether each thread's data picks what is stored or added, as in a sort or a segmented scan. */
bool stores_choice_of_data(const struct facts *facts, const struct access *store);

#endif
