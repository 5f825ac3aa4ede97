/* Takes strands through the blocks, in the order of the layout. */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_FLOW_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_FLOW_H

#include "analysis/prove/trace/walker.h"

/* Makes one strand of those that wait at a block. NULL if there is none. */
struct strand *gather(struct walker *w, block_id block);

/* From `first`, which `strand` enters, to `last`. The loops that begin after `first` are walked as loops. */
void walk_blocks(struct walker *w, struct strand *strand, block_id first, block_id last);

/* An operation of the kernel on the given terms. */
term apply(struct walker *w, value_id operation, const term args[3]);

/* Computes the needed operations that become available with a phi or a result. */
void compute_from(struct walker *w, value_id anchor);

/* Whether a selector chooses the successor `index`, if it has chosen no earlier one. */
term chooses(struct walker *w, term selector, uint32_t index);

#endif
