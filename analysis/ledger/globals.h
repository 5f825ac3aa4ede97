/* Which accesses outside shared memory are to be checked, and along which axes blocks can meet in them. */
#ifndef PTXLINT_ANALYSIS_LEDGER_GLOBALS_H
#define PTXLINT_ANALYSIS_LEDGER_GLOBALS_H

#include "analysis/ledger/checks.h"

/* Needs `agenda->waits`. */
void pick_global_accesses(const struct facts *facts, const struct launch *launch, struct agenda *agenda);

#endif
