/* Whether the conditions on an op single out one block of the grid, or one lane of each warp. */
#ifndef PTXLINT_ANALYSIS_FACTS_SELECTION_H
#define PTXLINT_ANALYSIS_FACTS_SELECTION_H

#include "analysis/facts/facts.h"

/* Both err toward yes. */
bool may_run_in_one_block(const struct facts *facts, const struct launch *launch, const struct op *op);
bool may_run_in_one_lane(const struct facts *facts, block_id block, value_id guard);

/* As the launch or a directive says; 0 if neither does. */
uint32_t most_block_threads(const struct facts *facts, const struct launch *launch);

bool reads_special(const struct kernel *kernel, enum special special);

#endif
