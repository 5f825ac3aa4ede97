/* Critical sections: what lies between the taking of a lock and its release. */
#ifndef PTXLINT_ANALYSIS_RULES_SECTIONS_H
#define PTXLINT_ANALYSIS_RULES_SECTIONS_H

#include "analysis/rules/check.h"

/* A plain access to what the lock guards, with no fence between it and one end of its section. */
struct unfenced {
    const struct access *data; /* NULL if there is none */
    const struct access *end;  /* the attempt or the release */
};

/* Whether it is an atomic that one contender at most can win. */
bool is_lock_attempt(const struct facts *facts, const struct access *access);

/* Whether `other` is another copy of the attempt, and so no release. */
bool repeats_attempt(const struct access *attempt, const struct access *other);

struct unfenced find_unfenced(struct lint *lint, const struct access *attempt);

#endif
