/* Who answers for the alignment of an access: the kernel or its caller. */
#ifndef PTXLINT_ANALYSIS_FACTS_ALIGNMENT_H
#define PTXLINT_ANALYSIS_FACTS_ALIGNMENT_H

#include "analysis/facts/facts.h"

/* Whether a parameter or a loaded word, other than the pointer, reaches the bits that say if an access is aligned. */
bool host_decides_alignment(const struct facts *facts, const struct access *access);

#endif
