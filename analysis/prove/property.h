/* What can be proved, and with whose help: all that options and reports need to know of the prover. */
#ifndef PTXLINT_ANALYSIS_PROVE_PROPERTY_H
#define PTXLINT_ANALYSIS_PROVE_PROPERTY_H

#include "analysis/prove/decide/solver.h"

#include <stdbool.h>
#include <stdint.h>

enum property { PROPERTY_CONVERGENCE, PROPERTY_SHARED_RACES, PROPERTY_GLOBAL_RACES, PROPERTY_COUNT };

typedef uint8_t property_set;
enum {
    USUAL_PROPERTIES = 1 << PROPERTY_CONVERGENCE | 1 << PROPERTY_SHARED_RACES,
    ALL_PROPERTIES = (1 << PROPERTY_COUNT) - 1,
};

extern const char *const property_names[PROPERTY_COUNT];

static inline bool has_property(property_set set, enum property property)
{
    return (set >> property & 1) != 0;
}

/* What the user asks of the prover. Zeroed, it is only what is cheap. */
struct proof_options {
    property_set asked;   /* by `--prove` */
    struct solver solver; /* its program is NULL if there is none */
};

/* What it takes for a kernel to be called proved. */
static inline property_set required_properties(property_set asked)
{
    return asked ? asked : USUAL_PROPERTIES;
}

#endif
