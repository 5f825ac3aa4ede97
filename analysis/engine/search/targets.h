/* What runs have yet to come to. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_TARGETS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_TARGETS_H

#include "analysis/engine/plan/coverage.h"
#include "analysis/engine/plan/subject.h"
#include "analysis/ledger/ledger.h"

struct targets {
    VEC(struct obligation) obligations; /* copies, as the ledger may grow */
    uint32_t *paths;                    /* by block: those that lead there */
};

bool is_exercised(const struct kernel *kernel, const struct obligation *obligation, const struct coverage *coverage);

/* The pending obligations that are not exercised, less those behind a condition that the shape alone makes false. */
struct targets find_targets(const struct subject *subject, const struct ledger *ledger, const struct program *program,
                            const struct coverage *coverage);

struct targets without_bypasses(const struct kernel *kernel, struct targets targets);

/* Adds the accesses, already tested, that the targets may meet: a pair is tested only by a run that makes both. */
struct targets with_companions(const struct subject *subject, const struct ledger *ledger, struct targets targets);

static inline bool is_companion(const struct obligation *target)
{
    return target->state != STATE_PENDING;
}

#endif
