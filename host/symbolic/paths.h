/*
 * The conditions under which the host gets somewhere, as ordered decision diagrams over comparisons. The form is
 * canonical, so the arms of a branch join to just what held before it, however they are nested.
 */
#ifndef PTXLINT_HOST_SYMBOLIC_PATHS_H
#define PTXLINT_HOST_SYMBOLIC_PATHS_H

#include "analysis/launch/expr.h"

typedef uint32_t path_id;
enum { NEVER, ALWAYS };

struct decision {
    expr_id test; /* later ones stand nearer the root */
    path_id if_true, if_false;
};

/* Set `exprs`, and zero the rest. */
struct paths {
    struct exprs *exprs;
    VEC(struct decision) decisions;
    struct map ids, conjunctions, disjunctions, restrictions, of_condition, conditions;
    uint32_t depth;
    bool is_exhausted; /* a limit was hit, and no result since then can be trusted */
};

/* An unknown condition is a new test. */
path_id path_of(struct paths *paths, expr_id condition);
path_id path_and(struct paths *paths, path_id a, path_id b);
path_id path_or(struct paths *paths, path_id a, path_id b);

/* A simpler path that is the same as `path` wherever `given` holds. */
path_id path_given(struct paths *paths, path_id path, path_id given);

/* Whether it takes more tests than this to write it out. */
bool path_is_longer(const struct paths *paths, path_id path, unsigned tests);

/* 0 if it is too large. */
expr_id path_condition(struct paths *paths, path_id path);

/* What the path says of the tests that `matters` accepts, if the others can go either way. */
path_id path_project(struct paths *paths, path_id path, bool (*matters)(void *context, expr_id test), void *context);

#endif
