/* A predicate with the terms that it is made of, as the two deciders take it, and the numbers that make it hold. */
#ifndef PTXLINT_ANALYSIS_PROVE_DECIDE_FORMULA_H
#define PTXLINT_ANALYSIS_PROVE_DECIDE_FORMULA_H

#include "analysis/prove/terms/terms.h"

struct formula {
    struct arena *arena;
    const struct terms *terms;
    bool is_exact; /* otherwise products and quotients of unknowns are free, which is quicker and allows more */
    term goal;
    VEC(term) parts; /* after `formula_close`, operands come before their users */
    struct map places;
    uint64_t *numbers; /* of the parts, once it is found possible */
};

/* Whether a decider takes a term as any number within its bounds, without looking at its operands. */
bool formula_leaves_free(const struct formula *formula, term id);

/* Adds a term and all below it. */
void formula_include(struct formula *formula, term root);
void formula_close(struct formula *formula, term goal);

static inline bool formula_has(const struct formula *formula, term id)
{
    return map_get(&formula->places, id) != 0;
}

static inline uint32_t formula_place(const struct formula *formula, term id)
{
    return map_get(&formula->places, id) - 1;
}

/* A term that is no part of it can have any number, so it gets its least. */
uint64_t formula_number(const struct formula *formula, term id);

#endif
