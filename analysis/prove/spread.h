/*
 * The quick way to show that two addresses differ. In its low 32 bits an address is a sum: of numbers that depend on
 * the thread alone, which are computed; of terms that both threads have, which cancel; and of a rest, of which only an
 * interval and a stride are kept.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_SPREAD_H
#define PTXLINT_ANALYSIS_PROVE_SPREAD_H

#include "analysis/prove/question.h"

/* Distances from the second thread's base to the first's. */
struct distances {
    int64_t first;
    uint32_t count;
};

struct spread {
    term own[2], possible[2]; /* concrete: each thread's part of its address, and whether it can make the access */
    uint32_t least;           /* of the rest of the distance, which goes up from there, wrapping */
    uint64_t span, stride;    /* `span` is at least 2^32 if the rest can be anything in step with `stride` */
    bool counts_self;         /* the two threads may be one */
    const uint32_t *parted;   /* for each second thread, the lanes of its warp that are no rivals; or NULL */
};

/* Fills in all but the last two fields, for two threads of one block. */
struct spread find_spread(struct prover *p, const struct family *a, const struct family *b);

/* False only if no two threads have bases that are so far apart. */
bool may_be_in_gap(struct prover *p, const struct spread *spread, struct distances gap);

#endif
