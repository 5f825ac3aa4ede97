/* What a value is for one thread of a one-dimensional block, where that follows from the thread's place alone. */
#ifndef PTXLINT_ANALYSIS_FACTS_PLACES_H
#define PTXLINT_ANALYSIS_FACTS_PLACES_H

#include "analysis/facts/facts.h"

struct thread_place {
    uint32_t thread, threads; /* along x */
    uint32_t cta, ctas;       /* along `axis`, the only one on which the grid extends */
    unsigned axis;
};

/*
 * How far from its root the thread first makes the access. False if the address takes more to know, or if the thread's
 * place keeps it away. Conditions on parameters and data are taken to let it through.
 */
bool offset_at_place(const struct facts *facts, const struct access *access, struct thread_place place,
                     uint64_t *offset);

#endif
