/* Sorts loads, stores and atomics by the address that they start at, however it is spelt. */
#ifndef PTXLINT_ANALYSIS_FACTS_LOCATIONS_H
#define PTXLINT_ANALYSIS_FACTS_LOCATIONS_H

#include "analysis/facts/facts.h"

/* In the order of their ops. Inside a loop that changes the address, they meet only within one trip. */
struct location {
    VEC(const struct access *) accesses;
};

/* NULL for an access that is not a plain load, store or atomic. */
const struct location *location_of(const struct facts *facts, const struct access *access);

/* The load or atomic that a value is a result of, or NULL. */
const struct access *value_read(const struct facts *facts, value_id id);

/* At most so many accesses on either side of a given one, so that asking about each takes linear time. */
struct neighbours {
    const struct access *const *items;
    uint32_t count;
};

struct neighbours accesses_near(const struct location *location, const struct access *access);

#endif
