/* A program that decides SMT-LIB. The layer that may start processes provides it. */
#ifndef PTXLINT_ANALYSIS_PROVE_DECIDE_SOLVER_H
#define PTXLINT_ANALYSIS_PROVE_DECIDE_SOLVER_H

#include "support/arena.h"

struct solver {
    /* What it prints for an SMT-LIB script, or NULL if it fails or passes its limits. */
    const char *(*run)(struct arena *arena, const struct solver *solver, const char *script);
    const char *program;
    const char *option; /* that it needs, or NULL */
};

#endif
