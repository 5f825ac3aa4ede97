/* The findings of several launches of one kernel, each fault once. */
#ifndef PTXLINT_ANALYSIS_TALLY_H
#define PTXLINT_ANALYSIS_TALLY_H

#include "analysis/launch/draws.h"
#include "analysis/lint.h"

struct tallied {
    struct diagnostic diagnostic;
    const struct diagnostic *original; /* in the list of the search or the trace that found it */
    uint32_t finder;                   /* which of those that was */
    enum assumption assumption;        /* that excuses it, if one does */
    symbol_set drawn;                  /* the symbols whose values it was found with */
};

/* Set the first two members. */
struct tally {
    struct arena *arena;
    const struct module *module;
    struct lint_result result;
    VEC(struct tallied) faults;
};

static inline bool is_fault(const struct diagnostic *diagnostic)
{
    return diagnostic->rule->level != LEVEL_OFF && diagnostic->level >= LEVEL_WARNING;
}

/* The diagnostic that tells of the same fault, or NULL. */
const struct diagnostic *find_same_fault(const struct module *module, const diagnostic_list *list,
                                         const struct diagnostic *wanted);

/* Its witness comes to name the site and the values of `draw`, if any. Of two for one fault, the graver is kept. */
void tally_fault(struct tally *tally, struct tallied fault, const struct draw *draw);
void tally_proviso(struct tally *tally, struct proviso proviso);
void tally_unchecked(struct tally *tally, struct unchecked unchecked);

/* With its verdict, and with the findings of these rules only. */
struct lint_result tally_close(struct tally *tally, rule_set wanted);

#endif
