/* What is known of an index that comes from the host or from memory, though its value is not. */
#ifndef PTXLINT_ANALYSIS_FACTS_INDICES_H
#define PTXLINT_ANALYSIS_FACTS_INDICES_H

#include "analysis/facts/facts.h"

/* At most how many values an access's address takes in one block. */
uint64_t count_index_values(const struct facts *facts, const struct access *access);

/* Whether two addresses are made from the same loaded words, and each of those is one number for the whole block. */
bool share_their_unknowns(const struct facts *facts, const struct access *a, const struct access *b);

/* Whether all that an address takes from memory is a ticket from one counter, of which no two are the same. */
bool is_placed_by_ticket(const struct facts *facts, const struct access *access);

/* The load from a store's own address, if the two make a count, a minimum or a maximum. Or NULL. */
const struct op *reduced_load(const struct facts *facts, const struct access *store);

/* A constant that the kernel holds an index from memory against. */
struct ceiling {
    int64_t index, offset; /* the greatest that gets through, and its place in the access's variable */
    int64_t stride;        /* 0 if there is no such constant, or if other tests have a say too */
};

struct ceiling find_ceiling(const struct facts *facts, const struct access *access);

/* Whether a parameter or a loaded word, other than the pointer, reaches the bits that say if an access is aligned. */
bool host_decides_alignment(const struct facts *facts, const struct access *access);

#endif
