/* Runs one op for the running threads, by handing it to the part of the machine that models it. */
#ifndef PTXLINT_ANALYSIS_ENGINE_EXECUTE_H
#define PTXLINT_ANALYSIS_ENGINE_EXECUTE_H

#include "analysis/engine/machine/machine.h"

void execute_op(struct machine *m, const struct op *op);

#endif
