/* What is known of an index that comes from the host or from memory, though its value is not. */
#ifndef PTXLINT_ANALYSIS_FACTS_INDICES_H
#define PTXLINT_ANALYSIS_FACTS_INDICES_H

#include "analysis/facts/facts.h"

enum { MANY_VALUES = 1 << 20 };

/* At most how many numbers a value takes in one block, counted up to MANY_VALUES. */
uint64_t count_values_in_cta(const struct facts *facts, value_id id);

/* Whether two addresses are made from the same loaded words, and each of those is one number for the whole block. */
bool share_their_unknowns(const struct facts *facts, const struct access *a, const struct access *b);

/* Whether all that an address takes from memory is a ticket from one counter, of which no two are the same. */
bool is_placed_by_ticket(const struct facts *facts, const struct access *access);

/* The load from a store's own address, if the two make a count, a minimum or a maximum. Or NULL. */
const struct op *reduced_load(const struct facts *facts, const struct access *store);

#endif
