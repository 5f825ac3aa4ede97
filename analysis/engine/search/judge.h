/* Rules on each fault that a run has shown, and enters the ruling in the ledger. Nothing that was seen is dropped. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_JUDGE_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_JUDGE_H

#include "analysis/engine/search/inquiry.h"

/* Returns a shape that is as likely and does better, or NULL. */
const struct candidate *judge_run(struct inquiry *inquiry, const struct run *run);

/* Once all runs are made. A lead that no valid run has cleared leaves its obligation open, or conditional. */
void close_leads(struct inquiry *inquiry);

/* Enters the convictions and the excused faults. */
void enter_rulings(struct inquiry *inquiry);

#endif
