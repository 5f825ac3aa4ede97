/* Which of the host's numbers an address takes for a pitch, a stride or an offset. */
#ifndef PTXLINT_ANALYSIS_FACTS_SIZES_H
#define PTXLINT_ANALYSIS_FACTS_SIZES_H

#include "analysis/facts/facts.h"

/*
 * The parameters and results that reach `address` as they are, or scale the thread's index on the way. One that is
 * first masked, raised to a minimum or only tested is not among them: the kernel means to take any value of it.
 */
struct ids sizes_behind(const struct facts *facts, value_id address);

#endif
