/* Shows the ledger, and the runs that settled it. They answer "why was this not reported?". */
#ifndef PTXLINT_ANALYSIS_DUMP_SEARCH_H
#define PTXLINT_ANALYSIS_DUMP_SEARCH_H

#include "analysis/lint.h"
#include "support/lines.h"

#include <stdio.h>

/* `lines` is of the text that the module was parsed from. */
void dump_obligations(FILE *out, const struct lint_result *result, const struct lines *lines);
void dump_runs(FILE *out, const struct lint_result *result, const struct lines *lines);

#endif
