/* One cause gives one finding, however often the compiler has copied the code. */
#ifndef PTXLINT_REPORTS_FOLD_H
#define PTXLINT_REPORTS_FOLD_H

#include "reports/report.h"

/* Sets each finding's `cause`. */
void identify_causes(const finding_list *findings);

/* One finding for each cause, in order of first appearance, with the other kernels in `also_in`. */
finding_list fold_findings(struct arena *arena, const finding_list *findings);

/* Of folded findings, makes one of those that have a rule, their kernels and a cure in common. */
void join_by_cure(struct arena *arena, finding_list *findings);

#endif
