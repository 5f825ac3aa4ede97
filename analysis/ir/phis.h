/* Decides which variables need a phi in which blocks. */
#ifndef PTXLINT_ANALYSIS_IR_PHIS_H
#define PTXLINT_ANALYSIS_IR_PHIS_H

#include "analysis/ir/ssa.h"

/* The variables for each block, or NULL if there would be more than MAX_PHI_INPUTS. */
const struct ids *place_phis(struct ssa *ssa);

#endif
