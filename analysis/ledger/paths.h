/*
 * The ways by which two accesses can meet. To have reached both is not to have tested the pair, if only a branch round
 * a barrier, or a loop's back edge, brings them together.
 */
#ifndef PTXLINT_ANALYSIS_LEDGER_PATHS_H
#define PTXLINT_ANALYSIS_LEDGER_PATHS_H

#include "analysis/ledger/ledger.h"

void list_paths(struct ledger *ledger, const struct facts *facts);

#endif
