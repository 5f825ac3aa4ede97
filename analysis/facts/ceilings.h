/* How high the kernel's own tests let an index from memory go. */
#ifndef PTXLINT_ANALYSIS_FACTS_CEILINGS_H
#define PTXLINT_ANALYSIS_FACTS_CEILINGS_H

#include "analysis/facts/facts.h"

/* A constant that the kernel holds an index from memory against. */
struct ceiling {
    int64_t index, offset; /* the greatest that gets through, and its place in the access's variable */
    int64_t stride;        /* 0 if there is no such constant, or if other tests have a say too */
};

struct ceiling find_ceiling(const struct facts *facts, const struct access *access);

#endif
