/* What a run means for a baseline: which findings it accepts, and what has become of each entry. */
#ifndef PTXLINT_REPORTS_BASELINE_REVIEW_H
#define PTXLINT_REPORTS_BASELINE_REVIEW_H

#include "reports/baseline/file.h"

typedef VEC(struct checked_function) checked_list;
typedef VEC(struct baseline_entry) entry_list;

struct review {
    const bool *is_accepted; /* by finding */
    entry_list known, fresh; /* the run's findings, as entries of today */
    entry_list stale;        /* entries that match nothing, though their kernels were checked for their rules */
    entry_list unvisited;    /* entries that the run can say nothing of */
};

/* `findings` have their causes, and are not folded. */
struct review review_baseline(struct arena *arena, const struct baseline *baseline, const finding_list *findings,
                              const checked_list *checked);

#endif
