/* What a rule works with: the facts and the evidence about one kernel, and the means to report on it. */
#ifndef PTXLINT_ANALYSIS_RULES_CHECK_H
#define PTXLINT_ANALYSIS_RULES_CHECK_H

#include "analysis/engine/search/measure.h"
#include "analysis/rules/rule.h"

struct lint {
    struct arena *arena;
    const struct kernel *kernel;
    const struct facts *facts;
    const struct lint_options *options;
    unsigned arch;
    struct ledger *ledger;
    const struct evidence *evidence;
    struct measurement measurement; /* made only if a rule wants traffic */
    const struct rule *rule;        /* the one being checked */
    diagnostic_list diagnostics;
    VEC(struct advised_race) advised_races; /* the races for which advice.c is to try barriers */

    /* Analyses that only some rules need. Each is made by the function that returns it, on the first call. */
    const struct races *races;
    const struct swaps *swaps;
};

/* At the rule's own level. The diagnostic can be added to until the next is reported. */
struct diagnostic *lint_report(struct lint *lint, const struct site *site, const char *format, ...) PRINTF_LIKE(3);
void lint_relate(struct lint *lint, struct diagnostic *diagnostic, const struct site *site, enum role role,
                 const char *format, ...) PRINTF_LIKE(5);

/* The properties that the findings so far disprove. */
property_set refuted_properties(const struct lint *lint);

#endif
