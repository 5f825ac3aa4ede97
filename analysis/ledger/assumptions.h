/* The named assumptions on which a fault can be conditional. */
#ifndef PTXLINT_ANALYSIS_LEDGER_ASSUMPTIONS_H
#define PTXLINT_ANALYSIS_LEDGER_ASSUMPTIONS_H

#include "support/vec.h"

enum __attribute__((packed)) assumption {
    NO_ASSUMPTION,
#define ASSUMPTION(name, ...) ASSUME_##name,
#include "analysis/ledger/assumptions.def"
#undef ASSUMPTION
    ASSUMPTION_COUNT
};

struct assumption_text {
    const char *id;
    const char *unless;
};

extern const struct assumption_text assumptions[ASSUMPTION_COUNT];

#endif
